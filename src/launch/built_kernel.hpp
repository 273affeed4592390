#pragma once

#include "launch/binder.hpp"
#include "launch/geometry.hpp"
#include "launch/program_state.hpp"

#include <span>
#include <string>
#include <vector>

namespace clsoa::detail {

/// One OpenCL kernel object, with all that a launch needs to know of it. One thread at a time.
class built_kernel {
 public:
  /// Throws clsoa::error if the kernel needs more parameters or local memory than the device has.
  built_kernel(const program_state& program, handle<cl_kernel> kernel, std::string name,
               std::vector<argument_slot> slots);

  [[nodiscard]] cl_kernel get() const noexcept { return kernel_.get(); }
  [[nodiscard]] const std::vector<argument_slot>& slots() const noexcept { return slots_; }
  [[nodiscard]] const binder& arguments() const noexcept { return binder_; }
  [[nodiscard]] std::size_t largest_group() const noexcept { return limits_.kernel_total; }

  /// From now on, the records that this slot takes count as written.
  void assume_writes(std::size_t slot) noexcept {
    slots_[slot].writes_records = !slots_[slot].is_constant;
  }

  /// There is an argument for each slot.
  event launch(const launch_grid& asked, std::span<const argument> arguments,
               std::span<const cl_event> wait_list);

 private:
  template <class Work>
  std::invoke_result_t<Work> named(Work work) {
    return in_context([this] { return binder_.label(); }, work);
  }

  event enqueue(const launch_grid& grid);
  void check_parameter_space() const;
  void check_local_memory() const;
  void check_local_sizes(std::span<const argument> arguments) const;

  const program_state& program_;
  runtime& owner_;
  handle<cl_kernel> kernel_;
  binder binder_;
  std::vector<argument_slot> slots_;
  group_limits limits_;
};

/// Throws clsoa::error, listing the program's kernels, if it has none of this name.
handle<cl_kernel> create_kernel(cl_program program, const std::string& name);

}  // namespace clsoa::detail
