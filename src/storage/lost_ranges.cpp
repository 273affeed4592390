#include "storage/lost_ranges.hpp"

#include "runtime/status.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail {

bool lost_ranges::loss::overlaps(record_range range) const noexcept {
  return std::max(first, range.first) < std::min(end, range.end());
}

lost_ranges::loss lost_ranges::loss_of(const column_state& column) const noexcept {
  const cl_int cause = log_.failure_before(column.written, column.known_failures);
  return cause == CL_SUCCESS ? column.lost : loss{0, everything.end(), cause};
}

void lost_ranges::begin(std::span<const column_use> uses) noexcept {
  const std::size_t known = log_.reported();
  if (known == 0) return;
  const std::scoped_lock lock(mutex_);
  for (const column_use& use : uses) {
    column_state& column = columns_[use.column];
    column.lost = loss_of(column);
    column.known_failures = known;
  }
}

void lost_ranges::end(std::span<const column_use> uses, record_range range) noexcept {
  const command_log::position now = log_.now();
  for (const column_use& use : uses) {
    if (use.writes) columns_[use.column].written.store(now, std::memory_order_release);
  }
  if (!is_possible()) return;
  const std::scoped_lock lock(mutex_);
  for (const column_use& use : uses) {
    loss& lost = columns_[use.column].lost;
    if (!use.writes || use.reads || !lost.overlaps(range)) continue;
    if (range.first <= lost.first) {
      lost.first = std::min(range.end(), lost.end);
    } else if (range.end() >= lost.end) {
      lost.end = range.first;
    }
  }
}

void lost_ranges::lose(std::span<const column_use> uses, record_range range,
                       cl_int cause) noexcept {
  const std::scoped_lock lock(mutex_);
  has_failed_ = true;
  for (const column_use& use : uses) {
    if (!use.writes) continue;
    loss& lost = columns_[use.column].lost;
    lost = lost.first == lost.end
               ? loss{range.first, range.end(), cause}
               : loss{std::min(lost.first, range.first), std::max(lost.end, range.end()), cause};
  }
}

void lost_ranges::require_intact(std::span<const column_use> uses, record_range range) const {
  if (!is_possible()) return;
  const std::scoped_lock lock(mutex_);
  for (const column_use& use : uses) {
    const loss lost = loss_of(columns_[use.column]);
    if (!use.reads || !lost.overlaps(range)) continue;
    throw error(concat(type_.display_name(type_.columns[use.column]),
                       " was lost when a kernel or transfer failed with ", status_name(lost.cause),
                       "; replace the records, as assign, upload, fill and clear do"),
                lost.cause);
  }
}

std::vector<std::size_t> lost_ranges::lost_columns(std::size_t size) const {
  std::vector<std::size_t> result;
  if (!is_possible()) return result;
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (loss_of(columns_[index]).overlaps({0, size})) result.push_back(index);
  }
  return result;
}

void lost_ranges::defer(std::exception_ptr failure) noexcept {
  const std::scoped_lock lock(mutex_);
  has_failed_ = true;
  if (!deferred_) deferred_ = std::move(failure);
}

bool lost_ranges::has_deferred() const noexcept {
  const std::scoped_lock lock(mutex_);
  return deferred_ != nullptr;
}

std::exception_ptr lost_ranges::take_deferred() noexcept {
  const std::scoped_lock lock(mutex_);
  return std::exchange(deferred_, nullptr);
}

}  // namespace clsoa::detail
