#include "launch/built_kernel.hpp"

#include "launch/struct_binding.hpp"
#include "runtime/check_mode.hpp"
#include "runtime/scope_exit.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail {

handle<cl_kernel> create_kernel(cl_program program, const std::string& name) {
  cl_int status = CL_SUCCESS;
  handle kernel(clCreateKernel(program, name.c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    std::string names =
        query<std::string>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_KERNEL_NAMES});
    std::replace(names.begin(), names.end(), ';', ' ');
    throw error(concat("there is no kernel ", in_quotes(name), " (", status_name(status),
                       "); the program has: ", names.empty() ? "none" : names),
                status);
  }
  check(status, concat("creating kernel ", in_quotes(name)));
  return kernel;
}

built_kernel::built_kernel(const program_state& program, handle<cl_kernel> kernel, std::string name,
                           std::vector<argument_slot> slots)
    : program_(program),
      owner_(*program.owner()),
      kernel_(std::move(kernel)),
      binder_(kernel_.get(), std::move(name)),
      slots_(std::move(slots)),
      limits_(owner_, kernel_.get(), program.private_copies().of(slots_)) {
  if (program.is_programs_own()) {
    limits_.local_memory = 0;  // The driver's figure includes the arguments that are set already.
    return;
  }
  named([&] {
    check_parameter_space();
    check_local_memory();
  });
}

event built_kernel::launch(const launch_grid& asked, std::span<const argument> arguments,
                           std::span<const cl_event> wait_list) {
  const launch_grid grid = named([&] { return resolve_grid(asked, limits_); });
  const std::size_t items = grid.global.sizes[0] * grid.global.sizes[1] * grid.global.sizes[2];
  const bool is_empty = std::ranges::count(grid.global.sizes, 0U) > 0;

  const scope_exit reset([this] { binder_.reset(); });
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    binder_.add(slots_[index], arguments[index]);
  }
  named([&] { check_local_memory(); });
  if (is_checking()) check_local_sizes(arguments);
  if (!is_empty) binder_.apply(program_.owner());

  // Uploads come first, since they may block and the program may have yet to set an event.
  event done = named([&] {
    for (cl_event each : wait_list) owner_.wait_for(each);
    if (is_empty) return owner_.stream().marker();  // Some drivers refuse an empty launch.
    if (!is_checking()) return enqueue(grid);
    return launch_checked(owner_, get(), items, binder_.outputs(), [&] { return enqueue(grid); });
  });
  binder_.commit(done);
  return done;
}

event built_kernel::enqueue(const launch_grid& grid) {
  const auto given = [](const work_size& size) {
    return size.dimensions > 0 ? size.sizes.data() : nullptr;
  };
  const traced_launch what{.stream = owner_.stream(),
                           .kernel = get(),
                           .name = binder_.name(),
                           .internal = false,
                           .global = {grid.global.sizes.data(), grid.global.dimensions},
                           .local = given(grid.local),
                           .parameters = binder_.traced(),
                           .offset = given(grid.offset),
                           .is_complete = binder_.is_complete()};
  try {
    tracer* const trace = tracing();
    return trace != nullptr ? trace->launch(what) : what.run_on(what.stream);
  } catch (const error& failure) {
    // The failure of an earlier command is reported here too, in other words.
    if (std::string_view(failure.what()).starts_with("clsoa: launching")) {
      explain_refused_group(grid.local, limits_, failure.status());
    }
    throw;
  }
}

// No CPU driver enforces these limits, so a program would fail only when moved to another.
void built_kernel::check_parameter_space() const {
  const capabilities& caps = owner_.caps();
  const auto constants =
      static_cast<std::size_t>(std::ranges::count(slots_, true, &argument_slot::is_constant));
  if (constants > caps.max_constant_parameters) {
    throw error(concat("it has ", constants, " constant pointers, but ", in_quotes(caps.name),
                       " allows ", caps.max_constant_parameters, "; make some global const"));
  }
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const argument_slot& each : slots_) {
    count += each.count;
    bytes += each.pointers * caps.pointer_size;
    std::size_t values = each.count - each.pointers;
    if (each.kind == slot_kind::block) {
      bytes += program_.block_size(each);
      --values;
    }
    bytes += values * (each.value ? device_size(*each.value) : sizeof(cl_ulong));
  }
  if (bytes <= caps.max_parameter_bytes && count <= caps.max_parameters()) return;
  throw error(concat("it needs ", count, " parameters in ", bytes, " bytes, but ",
                     in_quotes(caps.name), " allows ", caps.max_parameters(), " in ",
                     caps.max_parameter_bytes,
                     " bytes. Bind fewer fields with subset() or field(), merge columns with "
                     "clsoa::together, or move a block's arrays into a buffer"));
}

// PoCL aborts rather than report this.
void built_kernel::check_local_memory() const {
  const std::size_t present = owner_.caps().local_memory;
  const std::size_t asked = binder_.local_bytes();
  if (asked <= present && limits_.local_memory <= present - asked) return;
  throw error(concat("it declares ", limits_.local_memory,
                     " bytes of local memory and its arguments ask for ", asked,
                     ", but the device has ", present),
              CL_OUT_OF_RESOURCES);
}

/// The host's type for a `local` struct is one that this kernel has been given for the same struct,
/// or one of the prelude's.
void built_kernel::check_local_sizes(std::span<const argument> arguments) const {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const argument& given = arguments[index];
    const argument_slot& target = slots_[index];
    if (given.kind != argument_kind::local || given.element_size > 0) continue;
    const auto check_against = [&](const schema& host) {
      in_context([&] { return binder_.label(target, index + 1); },
                 [&] { check_local_bytes(target, given.local_size, host); });
    };
    for (const argument_slot& other : slots_) {
      const struct_match* const match = other.match;
      if (match != nullptr && match->declared == target.declared) check_against(*match->host);
    }
    for (const prelude_type& each : program_.types()) {
      if (each.type->root.type_name == target.type_name) check_against(*each.type);
    }
  }
}

}  // namespace clsoa::detail
