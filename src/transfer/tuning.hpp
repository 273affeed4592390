#pragma once

#include <cstddef>

namespace clsoa::detail {

/// Sizes in bytes. Tests shrink them, to reach every path with little data.
struct transfer_tuning {
  /// The size of a slot. With smaller ones, the calls to the driver set a stream's pace.
  std::size_t slot = std::size_t{6} << 20;
  /// A device buffer through which whole records pass.
  std::size_t window = std::size_t{16} << 20;
  /// Smaller transfers are split on the host, rather than wait for a kernel to build.
  std::size_t kernel_threshold = std::size_t{4} << 20;
  /// Smaller transfers on shared memory are queued, since mapping would wait for the queue.
  std::size_t map_threshold = std::size_t{64} << 10;
  /// Scattered records that would take more commands than this travel together.
  std::size_t max_commands = 256;
};

inline transfer_tuning tuning;

}  // namespace clsoa::detail
