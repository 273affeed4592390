#include "launch/geometry.hpp"

#include "schema/text.hpp"
#include "schema/value_type.hpp"
#include "system/process.hpp"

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
  std::size_t left = limits.chosen_total;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    group.sizes[axis] = std::min({preferred[dimensions - 1][axis], limits.per_axis[axis], left});
    left /= group.sizes[axis];
  }
  return group;
}

/// The largest group within the usual one that divides `global`.
work_size dividing_group(const work_size& global, const group_limits& limits) {
  work_size group = usual_group(global.dimensions, limits);
  for (cl_uint axis = 0; axis < global.dimensions; ++axis) {
    while (global.sizes[axis] % group.sizes[axis] != 0) --group.sizes[axis];
  }
  return group;
}

/// What a new thread can use of its stack, as PoCL's threads can.
std::size_t thread_stack_bytes() {
  constexpr std::size_t drivers_share = std::size_t{32} << 10;
  const std::size_t bytes = default_stack_size();
  return bytes - std::min(bytes / 2, drivers_share);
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
    total *= std::min(size, limits.device_total + 1);
    if (size > limits.per_axis[axis] || total > limits.device_total) {
      refuse(concat("exceed the limit of ", limits.device_total, " work-items, or ",
                    spelled({3, limits.per_axis}), " by axis"));
    }
    if (!grid.rounds_up && grid.global.sizes[axis] % size != 0) {
      refuse(
          concat("do not divide ", spelled(grid.global), " work-items; clsoa::at_least rounds up"));
    }
  }
  if (total > limits.stack_total) {
    refuse(
        concat("would overflow the stack on which PoCL keeps their copies of whole records, "
               "which has room for ",
               limits.stack_total,
               " work-items; use smaller groups, use SOA_FIELD and SOA_AT instead of _load and "
               "_store, or raise ulimit -s"));
  }
}

}  // namespace

void refuse_work_size(long long size) {
  throw error(concat("a work size of ", size, " is negative"));
}

group_limits::group_limits(const runtime& owner, cl_kernel kernel, private_bytes per_item)
    : per_axis(owner.caps().max_work_items),
      max_items(owner.caps().pointer_size < 8 ? UINT32_MAX - 0xFFFF : PTRDIFF_MAX) {
  const auto ask = [&]<class T>(T /*tag*/, cl_kernel_work_group_info what) {
    return query<T>(clGetKernelWorkGroupInfo, kernel, owner.device(), what);
  };
  required = ask(required, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  device_total = query<std::size_t>(clGetDeviceInfo, owner.device(),
                                    cl_device_info{CL_DEVICE_MAX_WORK_GROUP_SIZE});
  chosen_total = kernel_total = ask(kernel_total, CL_KERNEL_WORK_GROUP_SIZE);
  local_memory = ask(cl_ulong{}, CL_KERNEL_LOCAL_MEM_SIZE);

  // PoCL keeps a whole work-group's private memory on one thread's stack, and does not check it.
  const bool uses_stack = owner.caps().is_pocl && (owner.caps().type & CL_DEVICE_TYPE_CPU) != 0;
  if (!uses_stack || per_item.generous == 0) return;
  const std::size_t stack = thread_stack_bytes();
  if (per_item.usual > 0) stack_total = stack / per_item.usual;
  chosen_total = std::clamp<std::size_t>(stack / per_item.generous, 1, kernel_total);
  driver_may_choose = chosen_total == kernel_total;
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
  if (grid.offset.dimensions != 0 && grid.offset.dimensions != dimensions) {
    throw error(concat("an offset of ", spelled(grid.offset), " has other dimensions than ",
                       spelled(grid.global), " work-items"),
                CL_INVALID_GLOBAL_OFFSET);
  }
  if (grid.local.dimensions == 0) {
    if (limits.required[0] != 0) {
      grid.local.dimensions = dimensions;
      std::copy_n(limits.required.begin(), dimensions, grid.local.sizes.begin());
    } else if (grid.rounds_up) {
      grid.local = usual_group(dimensions, limits);
    } else if (limits.driver_may_choose) {
      return grid;
    } else {
      grid.local = dividing_group(grid.global, limits);
    }
  }
  check_group(grid, limits);
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    grid.global.sizes[axis] = round_up(grid.global.sizes[axis], grid.local.sizes[axis]);
  }
  return grid;
}

void explain_refused_group(const work_size& group, const group_limits& limits, cl_int status) {
  if (status != CL_INVALID_WORK_GROUP_SIZE && status != CL_OUT_OF_RESOURCES) return;
  if (group.sizes[0] * group.sizes[1] * group.sizes[2] <= limits.kernel_total) return;
  throw error(
      concat("the driver refused work-groups of ", spelled(group), " with ", status_name(status),
             "; its limit for this kernel is ", limits.kernel_total, " work-items"),
      status);
}

}  // namespace clsoa::detail
