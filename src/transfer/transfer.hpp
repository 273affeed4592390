#pragma once

#include "layout/selection.hpp"
#include "runtime/trace.hpp"
#include "transfer/device_columns.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <span>

namespace clsoa::detail {

/// A copy between host records and columns.
struct transfer {
  direction way;
  const device_columns& device;
  const selection& what;
  std::span<const record_range> ranges;  ///< Ascending, disjoint and not empty.
  std::byte* host;                       ///< An upload only reads it.
  std::size_t host_first;                ///< The index of the record at `host`.
  /// It counts the transfers of whatever owns the columns, and stands for that owner in traces.
  transfer_meter& meter;
  transfer_cause cause;

  [[nodiscard]] bool is_upload() const noexcept { return way == direction::upload; }
  [[nodiscard]] std::byte* record(std::size_t index) const noexcept {
    return host + (index - host_first) * what.host_size();
  }
};

/// The shortest range that holds all of these ascending ones.
inline record_range hull(std::span<const record_range> ranges) noexcept {
  return {ranges.front().first, ranges.back().end() - ranges.front().first};
}

class staging_buffers;

/// Does the transfer on this thread. The host's memory is then finished with, though the queue may
/// still be writing the columns.
void perform(const transfer& job, staging_buffers& staging);
/// `perform` on the program's own queue.
void perform(const transfer& job, runtime& owner);

/// Whether a run of this many records would move faster from pinned memory.
bool gains_from_pinning(const runtime& owner, const selection& what, std::size_t count);

}  // namespace clsoa::detail
