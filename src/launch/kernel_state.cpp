// What a clsoa::kernel and its copies share.

#include "launch/argument_checks.hpp"
#include "launch/kernel_variants.hpp"
#include "launch/stored_argument.hpp"
#include "launch/struct_binding.hpp"
#include "schema/text.hpp"

#include <clsoa/detail/program_core.hpp>

#include <mutex>
#include <optional>
#include <utility>

namespace clsoa::detail {

class kernel_state {
 public:
  kernel_state(std::shared_ptr<program_state> program, const handle<cl_kernel>& kernel,
               const std::string& name)
      : program_(std::move(program)), variants_(*program_, kernel, name), stored_(slots().size()) {}

  [[nodiscard]] cl_kernel get() const noexcept { return variants_.original().get(); }

  event launch(const launch_grid& grid, std::span<const argument> arguments) {
    if (arguments.size() != slots().size()) refuse_count(concat("got ", arguments.size()));
    program_->owner()->stream().log().throttle();
    // Arguments are the kernel's own state until it is enqueued.
    const std::scoped_lock lock(mutex_);
    return variants_.choose(arguments).launch(grid, arguments, {});
  }

  void store(std::size_t index, const argument& given) {
    if (index >= slots().size()) refuse_count(concat("so there is no index ", index));
    const std::scoped_lock lock(mutex_);
    const argument_slot& target = slots()[index];
    in_argument(index, [&] {
      check_argument(target, given);
      if (binds_structs(target, given)) match_for(target, record_of(given));
    });
    stored_[index] = stored_argument(given);
  }

  event launch_stored(const launch_grid& grid, std::span<const cl_event> wait_list) {
    program_->owner()->stream().log().throttle();
    const std::scoped_lock lock(mutex_);
    arguments_.clear();
    for (std::size_t index = 0; index < stored_.size(); ++index) {
      in_argument(index, [&] { arguments_.push_back(stored_at(index)); });
    }
    return variants_.choose(arguments_).launch(grid, arguments_, wait_list);
  }

  std::string explanation() {
    const std::scoped_lock lock(mutex_);
    return variants_.explanation();
  }

  std::string latest_source() {
    const std::scoped_lock lock(mutex_);
    return variants_.latest_source();
  }

 private:
  [[nodiscard]] const std::vector<argument_slot>& slots() const {
    return variants_.original().slots();
  }

  template <class Work>
  void in_argument(std::size_t index, Work work) {
    in_context([&] { return variants_.original().arguments().label(slots()[index], index + 1); },
               work);
  }

  [[nodiscard]] argument stored_at(std::size_t index) const {
    if (const std::optional<stored_argument>& stored = stored_[index]) return stored->get();
    if (program_->is_programs_own()) return {.kind = argument_kind::unchanged};
    throw error(concat("it is not set; call set_arg(", index, ", ...)"), CL_INVALID_KERNEL_ARGS);
  }

  [[noreturn]] void refuse_count(std::string_view found) {
    std::vector<std::string> names;
    for (const argument_slot& each : slots()) names.push_back(each.name.empty() ? "?" : each.name);
    throw error(concat(variants_.original().arguments().label(), ": expected ", names.size(),
                       names.size() == 1 ? " argument (" : " arguments (", join(names, ", "), "), ",
                       found));
  }

  std::shared_ptr<program_state> program_;
  std::mutex mutex_;
  kernel_variants variants_;
  std::vector<std::optional<stored_argument>> stored_;
  std::vector<argument> arguments_;  ///< Kept so that `enqueue` does not allocate.
};

std::shared_ptr<kernel_state> find_kernel(std::shared_ptr<program_state> program,
                                          std::string_view name) {
  const handle<cl_kernel> kernel = create_kernel(program->get(), std::string(name));
  return std::make_shared<kernel_state>(std::move(program), kernel, std::string(name));
}

std::shared_ptr<kernel_state> adopt_kernel(const runtime_ptr& on, cl_kernel kernel) {
  if (kernel == nullptr) throw error("the kernel's handle is null", CL_INVALID_KERNEL);
  const auto name =
      query<std::string>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_FUNCTION_NAME});
  if (query<cl_context>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_CONTEXT}) !=
      on->context()) {
    throw error(concat("kernel ", in_quotes(name),
                       " belongs to another context than the queue; give it clsoa::queue(the "
                       "program's own queue)"),
                CL_INVALID_CONTEXT);
  }
  return std::make_shared<kernel_state>(program_of(on, kernel), handle<cl_kernel>::retain(kernel),
                                        name);
}

void refuse_empty_kernel() {
  throw error("this clsoa::kernel is empty; assign it a program's kernel first", CL_INVALID_KERNEL);
}

cl_kernel native_of(const kernel_state& kernel) noexcept { return kernel.get(); }

event launch(kernel_state& kernel, const launch_grid& grid, std::span<const argument> arguments) {
  return kernel.launch(grid, arguments);
}

void store_argument(kernel_state& kernel, std::size_t index, const argument& given) {
  kernel.store(index, given);
}

event launch_stored(kernel_state& kernel, const launch_grid& grid,
                    std::span<const cl_event> wait_list) {
  return kernel.launch_stored(grid, wait_list);
}

std::string explanation_of(kernel_state& kernel) { return kernel.explanation(); }
std::string latest_source_of(kernel_state& kernel) { return kernel.latest_source(); }

}  // namespace clsoa::detail
