#pragma once

#include <clsoa/detail/classify.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/handle.hpp>

#include <cstddef>
#include <type_traits>

namespace clsoa {

/// A device buffer with an element type, for a parameter block, a launch or an algorithm. Kernels
/// see a `global T*`, which is read-only if T is const. Elements are laid out as in OpenCL C, so
/// three lanes take the room of four.
template <class T>
class buffer {
  static_assert(detail::value_like<std::remove_const_t<T>>,
                "clsoa: a buffer holds scalars or vectors; for records, put a pointer to a "
                "soa_vector or struct_of_arrays in the block");

 public:
  /// A scalar or vector, perhaps const.
  using element_type = T;

  /// A null pointer in the kernel.
  buffer() = default;
  buffer(std::nullptr_t) noexcept {}

  /// Retains a `cl::Buffer`, a `boost::compute::buffer` or a raw handle.
  template <detail::handle_to<cl_mem> Native>
  buffer(const Native& native)
      : memory_(detail::handle<cl_mem>::retain(detail::raw<cl_mem>(native))) {}

  /// The raw handle, or null.
  [[nodiscard]] cl_mem get() const noexcept { return memory_.get(); }
  /// False if it is null.
  explicit operator bool() const noexcept { return get() != nullptr; }

 private:
  detail::handle<cl_mem> memory_;  // A launch reads this as the object's only bytes.
};

}  // namespace clsoa
