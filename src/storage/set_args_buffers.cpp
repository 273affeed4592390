#include "storage/set_args_buffers.hpp"

#include "runtime/check_mode.hpp"
#include "schema/text.hpp"

#include <bit>

namespace clsoa::detail {

void set_args_buffers::add(const command_stream& stream, kernel_parameter holder,
                           std::span<const column_use> uses) {
  const std::scoped_lock lock(mutex_);
  present_.parameters.insert(holder);
  for (const column_use& use : uses) {
    if (use.writes()) present_.written_columns.insert(use.column);
  }
  for (kept_buffers& each : kept_) {
    if (each.held_by.parameters.erase(holder) > 0) require_unchanged(stream, each);
  }
  std::erase_if(kept_, [](const kept_buffers& each) { return each.held_by.parameters.empty(); });
}

bool set_args_buffers::any() const {
  const std::scoped_lock lock(mutex_);
  return !present_.parameters.empty();
}

std::vector<std::size_t> set_args_buffers::written_columns() const {
  const std::scoped_lock lock(mutex_);
  return {present_.written_columns.begin(), present_.written_columns.end()};
}

void set_args_buffers::keep(const command_stream& stream, const device_columns& buffers) {
  const std::scoped_lock lock(mutex_);
  if (present_.parameters.empty()) return;
  kept_buffers kept{present_, buffers, {}};
  for (const std::size_t column : present_.written_columns) {
    kept.digests.push_back(digest_column(stream, buffers, column));
  }
  kept_.push_back(std::move(kept));
  present_ = {};
}

void set_args_buffers::verify(const command_stream& stream) {
  const std::scoped_lock lock(mutex_);
  for (kept_buffers& each : kept_) {
    // A kernel that is never enqueued again must not double the cost of every large readback.
    constexpr std::size_t cheap = std::size_t{1} << 20;
    if (std::has_single_bit(++each.occasions) || each.buffers.bytes() <= cheap || is_checking()) {
      require_unchanged(stream, each);
    }
  }
}

void set_args_buffers::require_unchanged(const command_stream& stream, kept_buffers& kept) {
  std::string changed;
  auto known = kept.digests.begin();
  for (const std::size_t column : kept.held_by.written_columns) {
    const std::size_t found = digest_column(stream, kept.buffers, column);
    if (std::exchange(*known++, found) != found) changed = kept.buffers.layout->column_name(column);
  }
  if (changed.empty()) return;
  throw error(concat("a kernel wrote ", changed,
                     " in the buffer that the container had before it grew, so the records lack "
                     "that write; call set_args again after a container grows"));
}

}  // namespace clsoa::detail
