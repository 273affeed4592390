#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/make_argument.hpp>
#include <clsoa/detail/program_core.hpp>
#include <clsoa/grid.hpp>
#include <clsoa/queue.hpp>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace clsoa {

/// A kernel, and the queue that runs it. Copies are cheap and share what `set_arg` has set. Any
/// thread may launch it.
class kernel {
 public:
  /// An empty kernel, to be assigned later. Using it throws clsoa::error.
  kernel() = default;

  /// Retains the program's own `cl::Kernel`, `boost::compute::kernel` or raw handle, which must
  /// belong to the queue's context. It runs as it is, so its records are always "declared". Its
  /// source, if the driver has that, gives the structs; otherwise records go as bytes, unchecked.
  template <detail::handle_to<cl_kernel> Native>
  kernel(const queue& on, const Native& native)
      : core_(detail::adopt_kernel(detail::access::core(on), detail::raw<cl_kernel>(native))) {}

  /// A move is a copy, so that it leaves no kernel empty.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;
  ~kernel() = default;

  /// False if it is empty.
  explicit operator bool() const noexcept { return core_ != nullptr; }

  /// Checks the arguments, uploads what has changed, and enqueues the kernel. It does not wait.
  ///
  /// An argument is a container or a `binding` of one; a struct or a block; a scalar or vector,
  /// converted to the declared type; a buffer, image or sampler; `nullptr`; `clsoa::local<T>`; or
  /// `cl::Local(bytes)`. Invalidates the references, pointers and iterators of each `soa_vector`
  /// among them. Throws clsoa::error, naming the argument, if one does not fit; nothing is then
  /// launched.
  template <class... Args>
  cl::Event operator()(const grid& items, Args&&... args) const {
    const std::array<detail::argument, sizeof...(Args)> list{detail::make_argument(args)...};
    return cl::Event(detail::launch(state(), detail::access::core(items), list).release(), false);
  }

  /// Checks an argument and keeps it for `enqueue`. `index` counts the source's parameters from
  /// zero. A value is copied and a buffer retained. A container is only referred to, so it may
  /// grow, be sorted and be edited before any `enqueue`.
  template <class Arg>
  void set_arg(std::size_t index, Arg&& arg) {
    detail::refuse_temporaries<Arg>();
    detail::store_argument(state(), index, detail::make_argument(arg));
  }

  /// Launches the kernel with what `set_arg` has set, as the call operator does. It starts after
  /// the events of `wait_list`, which is a range of `cl::Event` or of raw handles. Throws
  /// clsoa::error if an argument is not set, or if its container has been destroyed. On the
  /// program's own kernel, any other argument stays as `clSetKernelArg` left it.
  template <class Events = std::initializer_list<cl::Event>>
  cl::Event enqueue(const grid& items, const Events& wait_list = {}) const {
    std::vector<cl_event> events;
    for (const auto& each : wait_list) events.push_back(detail::raw<cl_event>(each));
    return cl::Event(detail::launch_stored(state(), detail::access::core(items), events).release(),
                     false);
  }

  /// A line for each pointer to structs: how its latest records were matched, their layout, and
  /// why they have it.
  [[nodiscard]] std::string explain() const { return detail::explanation_of(state()); }

  /// The text that the latest launch ran.
  [[nodiscard]] std::string translated_source() const { return detail::latest_source_of(state()); }

  /// The OpenCL object, for queries. A launch sets every argument again.
  [[nodiscard]] cl::Kernel native() const { return cl::Kernel(detail::native_of(state()), true); }

 private:
  friend struct detail::access;
  explicit kernel(std::shared_ptr<detail::kernel_state> core) noexcept : core_(std::move(core)) {}

  [[nodiscard]] detail::kernel_state& state() const {
    if (!core_) detail::refuse_empty_kernel();
    return *core_;
  }

  std::shared_ptr<detail::kernel_state> core_;
};

/// Binds `args` to the program's own kernel (a `cl::Kernel`, a `boost::compute::kernel` or a raw
/// handle), from parameter `first` on, and returns the index after the last one set.
///
/// This is what uploads containers, so call it again after the host changes or resizes one. In
/// between, the kernel may be enqueued any number of times on the containers' queue: `read`, `get`
/// and `download` fetch what it wrote. docs/porting.md lists what clsoa cannot see of such kernels.
///
/// Arguments are checked if the kernel was built with `-cl-kernel-arg-info`; otherwise scalars go
/// as they are and every column counts as written.
template <detail::handle_to<cl_kernel> Native, class... Args>
cl_uint set_args(const Native& native, cl_uint first, Args&&... args) {
  detail::refuse_temporaries<Args...>();
  const std::array<detail::argument, sizeof...(Args)> list{detail::make_argument(args)...};
  return detail::set_arguments(detail::raw<cl_kernel>(native), first, list);
}

}  // namespace clsoa
