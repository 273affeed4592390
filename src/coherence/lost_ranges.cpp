#include "coherence/lost_ranges.hpp"

#include "coherence/ranges.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

/// One run cannot have a hole, so only its ends are taken away.
record_range without(record_range lost, record_range whole) noexcept {
  if (intersection(lost, whole).count == 0) return lost;
  if (whole.first <= lost.first) return intersection(lost, {whole.end(), SIZE_MAX - whole.end()});
  return whole.end() >= lost.end() ? intersection(lost, {0, whole.first}) : lost;
}

}  // namespace

lost_ranges::loss lost_ranges::loss_of(const column_state& column) const noexcept {
  const cl_int status = log_.status_before(column.written, column.known_failures);
  return status == CL_SUCCESS ? column.lost : loss{everything, status};
}

void lost_ranges::written(const column_uses& uses, record_range range, queue_position end,
                          std::size_t known) noexcept {
  const std::scoped_lock lock(mutex_);
  for (const column_use& use : uses) {
    if (!use.writes()) continue;
    column_state& column = columns_[use.column];
    loss lost = loss_of(column);
    if (!use.reads()) lost.records = without(lost.records, range);
    column = {lost, end, known};
  }
}

void lost_ranges::lose(const column_uses& uses, record_range range, cl_int cause) noexcept {
  const std::scoped_lock lock(mutex_);
  for (const column_use& use : uses) {
    if (!use.writes()) continue;
    loss& lost = columns_[use.column].lost;
    lost = {lost.records.count == 0 ? range : hull(lost.records, range), cause};
  }
}

cl_int lost_ranges::cause(std::size_t column, record_range range) const noexcept {
  const std::scoped_lock lock(mutex_);
  const loss lost = loss_of(columns_[column]);
  return intersection(lost.records, range).count > 0 ? lost.cause : CL_SUCCESS;
}

}  // namespace clsoa::detail
