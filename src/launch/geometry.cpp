#include "launch/geometry.hpp"

#include "schema/text.hpp"
#include "schema/value_type.hpp"

#include <algorithm>
#include <cstdint>

namespace clsoa::detail {
namespace {

std::string spelled(const work_size& size) {
  std::string text;
  for (cl_uint axis = 0; axis < size.dimensions; ++axis) {
    text += concat(axis > 0 ? " x " : "", size.sizes[axis]);
  }
  return text;
}

work_size usual_group(cl_uint dimensions, const group_limits& limits) {
  // The first axis is the one that runs along a column, so it gets a whole warp.
  constexpr std::array<std::array<std::size_t, 3>, 3> preferred{
      {{256, 1, 1}, {32, 8, 1}, {32, 4, 2}}};
  work_size group{dimensions};
  std::size_t left = limits.total;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    group.sizes[axis] = std::min({preferred[dimensions - 1][axis], limits.per_axis[axis], left});
    left /= group.sizes[axis];
  }
  return group;
}

void check_group(const launch_grid& grid, const group_limits& limits) {
  const auto refuse = [&](const std::string& reason) {
    throw error(concat("work-groups of ", spelled(grid.local), ' ', reason),
                CL_INVALID_WORK_GROUP_SIZE);
  };
  if (grid.local.dimensions != grid.global.dimensions) {
    refuse(concat("have other dimensions than ", spelled(grid.global), " work-items"));
  }
  if (limits.required[0] != 0 && grid.local.sizes != limits.required) {
    refuse("differ from its reqd_work_group_size of " + spelled({3, limits.required}));
  }
  std::size_t total = 1;
  for (cl_uint axis = 0; axis < grid.local.dimensions; ++axis) {
    const std::size_t size = grid.local.sizes[axis];
    if (size == 0) refuse("are empty");
    total *= std::min(size, limits.total + 1);
    if (size > limits.per_axis[axis] || total > limits.total) {
      refuse(concat("exceed the limit of ", limits.total, " work-items, or ",
                    spelled({3, limits.per_axis}), " by axis"));
    }
    if (!grid.rounds_up && grid.global.sizes[axis] % size != 0) {
      refuse(
          concat("do not divide ", spelled(grid.global), " work-items; clsoa::at_least rounds up"));
    }
  }
}

}  // namespace

void refuse_work_size(long long size) {
  throw error(concat("a work size of ", size, " is negative"));
}

group_limits::group_limits(const runtime& owner, cl_kernel kernel)
    : per_axis(owner.caps().max_work_items),
      max_items(owner.caps().pointer_size < 8 ? UINT32_MAX - 0xFFFF : PTRDIFF_MAX) {
  const auto ask = [&]<class T>(T /*tag*/, cl_kernel_work_group_info what) {
    return query<T>(clGetKernelWorkGroupInfo, kernel, owner.device(), what);
  };
  required = ask(required, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  total = ask(total, CL_KERNEL_WORK_GROUP_SIZE);
  // NVIDIA reports 256 for every kernel, and runs larger groups all the same.
  if (owner.caps().vendor_id == nvidia_vendor_id) total = std::max(total, per_axis[0]);
  local_memory = ask(cl_ulong{}, CL_KERNEL_LOCAL_MEM_SIZE);
}

launch_grid resolve_grid(launch_grid grid, const group_limits& limits) {
  const cl_uint dimensions = grid.global.dimensions;
  if (dimensions == 0) throw error("the global size is cl::NullRange", CL_INVALID_WORK_DIMENSION);
  for (const std::size_t size : grid.global.sizes) {
    if (size > limits.max_items) {
      throw error(concat(size, " work-items exceed the device's limit of ", limits.max_items),
                  CL_INVALID_GLOBAL_WORK_SIZE);
    }
  }
  if (grid.local.dimensions == 0) {
    if (limits.required[0] != 0) {
      grid.local.dimensions = dimensions;
      std::copy_n(limits.required.begin(), dimensions, grid.local.sizes.begin());
    } else if (grid.rounds_up) {
      grid.local = usual_group(dimensions, limits);
    } else {
      return grid;
    }
  }
  check_group(grid, limits);
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    grid.global.sizes[axis] = round_up(grid.global.sizes[axis], grid.local.sizes[axis]);
  }
  return grid;
}

}  // namespace clsoa::detail
