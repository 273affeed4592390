#pragma once

#include "runtime/runtime.hpp"

#include <clsoa/detail/program_core.hpp>

#include <array>
#include <cstddef>

namespace clsoa::detail {

/// What one kernel allows of its work-groups, asked once.
struct group_limits {
  group_limits(const runtime& owner, cl_kernel kernel);

  std::array<std::size_t, 3> required{};  ///< Zeros without `reqd_work_group_size`.
  std::array<std::size_t, 3> per_axis{};
  std::size_t total = 0;
  std::size_t local_memory = 0;
  std::size_t max_items = 0;
};

/// The sizes to enqueue. Throws clsoa::error if the device or the kernel would refuse them.
launch_grid resolve_grid(launch_grid grid, const group_limits& limits);

}  // namespace clsoa::detail
