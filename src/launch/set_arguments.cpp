// Binding to a kernel that the program built, and will enqueue, itself.

#include "launch/binder.hpp"
#include "schema/text.hpp"

#include <clsoa/detail/program_core.hpp>

#include <algorithm>
#include <deque>

namespace clsoa::detail {
namespace {

argument_slot slot_at(const std::optional<std::vector<argument_slot>>& signature, cl_uint index,
                      const binder& kernel) {
  if (!signature) {
    argument_slot unknown;
    unknown.first = index;
    return unknown;
  }
  const auto found =
      std::find_if(signature->begin(), signature->end(),
                   [&](const argument_slot& each) { return each.first + each.count > index; });
  if (found == signature->end()) {
    throw error(concat(kernel.label(), " has no parameter ", index), CL_INVALID_ARG_INDEX);
  }
  if (found->first != index) {
    throw error(concat(kernel.label(), ": parameter ", index, " lies within ",
                       in_quotes(found->name), ", which spans ", found->first, " to ",
                       found->first + found->count - 1, "; use the index that set_args returns"),
                CL_INVALID_ARG_INDEX);
  }
  return *found;
}

runtime_ptr runtime_for(cl_kernel native, const binder& kernel) {
  auto* context = query<cl_context>(clGetKernelInfo, native, cl_kernel_info{CL_KERNEL_CONTEXT});
  runtime_ptr on = kernel.known_owner();
  if (!on) on = runtime_on(context);
  if (on && on->context() == context) return on;
  throw error(concat(kernel.label(),
                     on ? ": the container belongs to another context than the kernel"
                        : ": the container has no queue yet",
                     "; construct it with clsoa::queue(the queue that will run the kernel)"),
              CL_INVALID_CONTEXT);
}

}  // namespace

cl_uint set_arguments(cl_kernel kernel, cl_uint first, std::span<const argument> arguments) {
  if (kernel == nullptr) throw error("set_args: the kernel is null", CL_INVALID_KERNEL);
  binder bound(
      kernel, query<std::string>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_FUNCTION_NAME}));
  const std::optional<std::vector<argument_slot>> signature = read_signature(kernel);
  std::deque<argument_slot> slots;
  for (const argument& each : arguments) {
    first += bound.add(slots.emplace_back(slot_at(signature, first, bound)), each);
  }
  bound.apply(bound.has_containers() ? runtime_for(kernel, bound) : nullptr);
  bound.hand_over();
  if (tracer* trace = tracing()) trace->handed_over(kernel, bound.name(), bound.traced());
  return first;
}

}  // namespace clsoa::detail
