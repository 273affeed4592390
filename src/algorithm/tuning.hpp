#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace clsoa::detail::algorithm {

enum class device_path : std::uint8_t {
  portable,  ///< Work-groups that cooperate through local memory, in plain OpenCL 1.2.
  serial,    ///< One work-item to a chunk, for CPUs.
  nvidia,    ///< The portable path with kernels whose work-groups wait for one another.
};

/// The most records that a work-item takes, unless a kernel needs fewer.
inline constexpr std::size_t usual_most_per_item = std::size_t{1} << 20;

/// Tests shrink these, so that a few thousand records reach every path.
struct algorithm_tuning {
  std::optional<device_path> path;  ///< Overrides what suits the device.
  std::size_t largest_group = 256;
  /// Filters work on this many records at a time, so that 32-bit indices serve for any number.
  std::size_t window = std::size_t{1} << 28;
  /// A sort compares every pair of keys, if that makes at most this many for each compute unit.
  std::size_t most_comparisons = std::size_t{1} << 18;
  /// Planes of fewer records stay in the cache, and gain nothing from being packed.
  std::size_t fewest_packed = std::size_t{1} << 22;
};

inline algorithm_tuning tuning;

}  // namespace clsoa::detail::algorithm
