#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace clsoa::detail {

/// Work-items along each axis.
using extent = std::array<std::uint64_t, 3>;

constexpr std::uint64_t volume(const extent& size) { return size[0] * size[1] * size[2]; }

/// The work-groups of a launch that leaves them to the driver, which does not tell its choice.
/// They must divide the range; whole warps along the first axis come before size.
constexpr extent likely_group(const extent& global, std::uint64_t warp, std::uint64_t most = 256) {
  extent group{};
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    const std::uint64_t step = axis == 0 && warp <= most && global[0] % warp == 0 ? warp : 1;
    group[axis] = std::min(global[axis], most) / step * step;
    while (global[axis] % group[axis] != 0) group[axis] -= step;
    most /= group[axis];
  }
  return group;
}

}  // namespace clsoa::detail
