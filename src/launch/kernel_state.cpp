#include "launch/binder.hpp"
#include "launch/geometry.hpp"
#include "launch/program_state.hpp"
#include "runtime/check_mode.hpp"
#include "runtime/scope_exit.hpp"
#include "schema/text.hpp"

#include <clsoa/detail/program_core.hpp>

#include <algorithm>
#include <mutex>

namespace clsoa::detail {
namespace {

handle<cl_kernel> create_kernel(const program_state& program, const std::string& name) {
  cl_int status = CL_SUCCESS;
  handle kernel(clCreateKernel(program.get(), name.c_str(), &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    std::string names = query<std::string>(clGetProgramInfo, program.get(),
                                           cl_program_info{CL_PROGRAM_KERNEL_NAMES});
    std::replace(names.begin(), names.end(), ';', ' ');
    throw error(concat("there is no kernel ", in_quotes(name), " (", status_name(status),
                       "); the program has: ", names.empty() ? "none" : names),
                status);
  }
  check(status, concat("creating kernel ", in_quotes(name)));
  return kernel;
}

std::vector<argument_slot> slots_of(const program_state& program, cl_kernel kernel) {
  std::optional<std::vector<argument_slot>> slots = read_signature(kernel);
  if (!slots) {
    throw error(
        "the driver gives no argument information, so nothing can be checked; use "
        "clsoa::set_args, which needs none",
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  }
  program.complete(*slots);
  return std::move(*slots);
}

/// No CPU driver enforces these limits, so a program would fail only when moved to another.
void check_parameter_space(const program_state& program, const std::vector<argument_slot>& slots) {
  const capabilities& caps = program.owner()->caps();
  const auto constants =
      static_cast<std::size_t>(std::ranges::count(slots, true, &argument_slot::is_constant));
  if (constants > caps.max_constant_parameters) {
    throw error(concat("it has ", constants, " constant pointers, but ", in_quotes(caps.name),
                       " allows ", caps.max_constant_parameters, "; make some global const"));
  }
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const argument_slot& each : slots) {
    count += each.count;
    bytes += each.pointers * caps.pointer_size;
    std::size_t values = each.count - each.pointers;
    if (each.kind == slot_kind::block) {
      bytes += program.block_size(each);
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

}  // namespace

class kernel_state {
 public:
  kernel_state(program_state& program, const std::string& name)
      : owner_(program.owner()),
        kernel_(create_kernel(program, name)),
        binder_(kernel_.get(), name),
        slots_(named([&] { return slots_of(program, kernel_.get()); })),
        limits_(*owner_, kernel_.get(), program.private_copies().of(slots_)) {
    named([&] {
      check_parameter_space(program, slots_);
      check_local_memory();
    });
  }

  [[nodiscard]] cl_kernel get() const noexcept { return kernel_.get(); }

  event launch(const launch_grid& asked, std::span<const argument> arguments) {
    const launch_grid grid = named([&] {
      check_count(arguments.size());
      return resolve_grid(asked, limits_);
    });
    const bool is_empty = std::count(grid.global.sizes.begin(), grid.global.sizes.end(), 0U) > 0;

    owner_->stream().log().throttle();
    // Arguments are the kernel's own state until it is enqueued.
    const std::scoped_lock lock(mutex_);
    const scope_exit reset([this] { binder_.reset(); });
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      binder_.add(slots_[index], arguments[index]);
    }
    named([&] { check_local_memory(); });
    if (is_empty) return owner_->stream().marker();  // Some drivers refuse an empty launch.

    binder_.apply(owner_);
    event done = named([&] {
      if (!is_checking()) return enqueue(grid);
      const std::size_t items = grid.global.sizes[0] * grid.global.sizes[1] * grid.global.sizes[2];
      return launch_checked(*owner_, get(), items, binder_.outputs(),
                            [&] { return enqueue(grid); });
    });
    binder_.commit(done);
    return done;
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> named(Work work) {
    return in_context([this] { return binder_.label(); }, work);
  }

  event enqueue(const launch_grid& grid) {
    const std::span global(grid.global.sizes.data(), grid.global.dimensions);
    const std::size_t* local = grid.local.dimensions > 0 ? grid.local.sizes.data() : nullptr;
    try {
      if (tracer* trace = tracing()) {
        return trace->launch(
            {owner_->stream(), get(), binder_.name(), false, global, local, binder_.traced()});
      }
      return owner_->stream().launch(get(), grid.global.dimensions, global.data(), local);
    } catch (const error& failure) {
      // The failure of an earlier command is reported here too, in other words.
      if (std::string_view(failure.what()).starts_with("clsoa: launching")) {
        explain_refused_group(grid.local, limits_, failure.status());
      }
      throw;
    }
  }

  void check_count(std::size_t given) const {
    if (given == slots_.size()) return;
    std::vector<std::string> names;
    names.reserve(slots_.size());
    for (const argument_slot& each : slots_) names.push_back(each.name);
    throw error(concat("expected ", slots_.size(),
                       slots_.size() == 1 ? " argument (" : " arguments (", join(names, ", "),
                       "), got ", given));
  }

  // PoCL aborts rather than report this.
  void check_local_memory() const {
    const std::size_t present = owner_->caps().local_memory;
    const std::size_t asked = binder_.local_bytes();
    if (asked <= present && limits_.local_memory <= present - asked) return;
    throw error(concat("it declares ", limits_.local_memory,
                       " bytes of local memory and its arguments ask for ", asked,
                       ", but the device has ", present),
                CL_OUT_OF_RESOURCES);
  }

  runtime_ptr owner_;
  handle<cl_kernel> kernel_;
  std::mutex mutex_;
  binder binder_;
  std::vector<argument_slot> slots_;
  group_limits limits_;
};

std::shared_ptr<kernel_state> find_kernel(program_state& program, std::string_view name) {
  return std::make_shared<kernel_state>(program, std::string(name));
}

cl_kernel native_of(const kernel_state& kernel) noexcept { return kernel.get(); }

event launch(kernel_state& kernel, const launch_grid& grid, std::span<const argument> arguments) {
  return kernel.launch(grid, arguments);
}

}  // namespace clsoa::detail
