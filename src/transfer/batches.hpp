#pragma once

#include <clsoa/detail/record_range.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// The records that share one slot.
struct batch {
  std::vector<record_range> ranges;
  std::size_t count = 0;
};

inline std::vector<batch> make_batches(std::span<const record_range> ranges, std::size_t most) {
  most = std::max<std::size_t>(most, 1);
  std::vector<batch> result;
  for (record_range range : ranges) {
    while (range.count > 0) {
      if (result.empty() || result.back().count == most) result.emplace_back();
      const std::size_t taken = std::min(range.count, most - result.back().count);
      result.back().ranges.push_back({range.first, taken});
      result.back().count += taken;
      range = {range.first + taken, range.count - taken};
    }
  }
  return result;
}

}  // namespace clsoa::detail
