#pragma once

#include "launch/private_memory.hpp"
#include "runtime/runtime.hpp"

#include <clsoa/detail/program_core.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace clsoa::detail {

/// What one kernel allows of its work-groups, asked once.
struct group_limits {
  group_limits(const runtime& owner, cl_kernel kernel, private_bytes per_item);

  std::array<std::size_t, 3> required{};  ///< Zeros without `reqd_work_group_size`.
  std::array<std::size_t, 3> per_axis{};
  std::size_t device_total = 0;
  std::size_t kernel_total = 0;  ///< NVIDIA reports 256 for every kernel, and runs larger groups.
  std::size_t stack_total = SIZE_MAX;  ///< The work-items whose private memory can fit.
  std::size_t chosen_total = 0;        ///< The most in a group that clsoa chooses.
  bool driver_may_choose = true;
  std::size_t local_memory = 0;
  std::size_t max_items = 0;
};

/// The sizes to enqueue. Throws clsoa::error if the device or the kernel would refuse them. A given
/// group between the kernel's limit and the device's is left for the driver to judge.
launch_grid resolve_grid(launch_grid grid, const group_limits& limits);

/// Throws clsoa::error with the cause if a launch failed with `status` because of such a group.
void explain_refused_group(const work_size& group, const group_limits& limits, cl_int status);

}  // namespace clsoa::detail
