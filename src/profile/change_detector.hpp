#pragma once

#include "runtime/trace.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace clsoa::detail {

/// Remembers digests of what last crossed the link for one column of a vector, to tell whether a
/// transfer brought anything new.
class change_detector {
 public:
  /// Counts of records. Those in neither had nothing to be compared with.
  struct verdict {
    std::size_t changed = 0;
    std::size_t unchanged = 0;
  };

  /// Call once the transfer is done, when both sides hold the host's values.
  verdict compare(const traced_transfer& transfer, std::size_t column);
  /// Every record now has the one value at `fill.host`.
  void note_fill(const traced_transfer& fill, std::size_t column) { update(fill, column, 0); }

 private:
  /// The host's records are `stride` bytes apart.
  verdict update(const traced_transfer& transfer, std::size_t column, std::size_t stride);

  struct piece {
    std::size_t count;
    std::uint64_t digest;
  };

  std::map<std::size_t, piece> pieces_;  ///< Disjoint, and keyed by first record.
};

}  // namespace clsoa::detail
