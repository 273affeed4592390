#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/make_argument.hpp>
#include <clsoa/detail/program_core.hpp>
#include <clsoa/grid.hpp>

#include <array>
#include <memory>
#include <utility>

namespace clsoa {

/// A kernel of a `program`, which it keeps alive. Copies are cheap, and any thread may launch it.
class kernel {
 public:
  /// A move is a copy, so that no kernel is ever empty.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;
  ~kernel() = default;

  /// Checks the arguments, uploads what has changed, and enqueues the kernel. It does not wait.
  ///
  /// An argument is a container or a `binding` of one; a block; a scalar or vector, converted to
  /// the declared type; a buffer, image or sampler; `nullptr`; or `cl::Local(bytes)`. Invalidates
  /// the references, pointers and iterators of each `soa_vector` among them. Throws clsoa::error,
  /// naming the argument, if one does not fit; nothing is then launched.
  template <class... Args>
  cl::Event operator()(const grid& items, Args&&... args) const {
    const std::array<detail::argument, sizeof...(Args)> list{detail::make_argument(args)...};
    return cl::Event(detail::launch(*core_, detail::access::core(items), list).release(), false);
  }

  /// The OpenCL object, for queries. A launch sets every argument again.
  [[nodiscard]] cl::Kernel native() const { return cl::Kernel(detail::native_of(*core_), true); }

 private:
  friend struct detail::access;
  explicit kernel(std::shared_ptr<detail::kernel_state> core) noexcept : core_(std::move(core)) {}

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
  // A deduced reference is no container, so this finds the temporaries.
  static_assert(!(detail::is_container<std::remove_cv_t<Args>> || ...),
                "clsoa: this temporary container would be destroyed before the kernel is enqueued; "
                "give it a name");
  const std::array<detail::argument, sizeof...(Args)> list{detail::make_argument(args)...};
  return detail::set_arguments(detail::raw<cl_kernel>(native), first, list);
}

}  // namespace clsoa
