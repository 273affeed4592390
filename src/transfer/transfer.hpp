#pragma once

#include "storage/columns.hpp"
#include "transfer/lane.hpp"
#include "transfer/selection.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <span>

namespace clsoa::detail {

/// A copy between host records and columns.
struct transfer {
  direction way;
  const columns& device;
  const selection& what;
  std::span<const record_range> ranges;  ///< Ascending, disjoint and not empty.
  std::byte* host;                       ///< An upload only reads it.
  std::size_t host_first = 0;            ///< The index of the record at `host`.

  [[nodiscard]] bool is_upload() const { return way == direction::upload; }
  [[nodiscard]] std::byte* record(std::size_t index) const {
    return host + (index - host_first) * what.host_size();
  }
  [[nodiscard]] record_range hull() const {
    return {ranges.front().first, ranges.back().end() - ranges.front().first};
  }
  /// The same, for some of its records.
  [[nodiscard]] transfer restricted_to(std::span<const record_range> some) const {
    return {way, device, what, some, host, host_first};
  }
};

/// Does the transfer by the fastest path, and returns the bytes that moved. The host's memory is
/// then finished with, though the stream may still be writing the columns.
std::size_t perform(const transfer& job, lane& through);

/// Whether a run of this many records would move faster from pinned memory.
bool gains_from_pinning(const runtime& owner, const selection& what, std::size_t count);

/// The lane of the program's own queue.
lane& main_lane(runtime& owner);

}  // namespace clsoa::detail
