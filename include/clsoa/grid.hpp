#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/program_core.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace clsoa {
namespace detail {

template <class T>
concept work_size_like = std::integral<T> || std::same_as<T, cl::NDRange>;

template <std::integral Integer>
work_size to_work_size(Integer size) {
  if constexpr (std::is_signed_v<Integer>) {
    if (size < 0) refuse_work_size(size);
  }
  return {1, {static_cast<std::size_t>(size), 1, 1}};
}

inline work_size to_work_size(const cl::NDRange& range) {
  work_size result{static_cast<cl_uint>(range.dimensions())};
  for (cl_uint axis = 0; axis < result.dimensions; ++axis) result.sizes[axis] = range.get()[axis];
  return result;
}

}  // namespace detail

/// The work-items of a launch. Each size is an integer or a `cl::NDRange`.
class grid {
 public:
  /// Exactly `global` work-items, in groups of the kernel's required size or the driver's choice.
  template <detail::work_size_like Global>
  grid(const Global& global) : core_{detail::to_work_size(global), {}} {}

  /// Exactly `global` work-items, in groups of `local`.
  template <detail::work_size_like Global, detail::work_size_like Local>
  grid(const Global& global, const Local& local)
      : core_{detail::to_work_size(global), detail::to_work_size(local)} {}

  /// The same work-items, with global ids that begin at `offset`.
  template <detail::work_size_like Offset>
  [[nodiscard]] grid with_offset(const Offset& offset) const {
    grid result = *this;
    result.core_.offset = detail::to_work_size(offset);
    return result;
  }

 private:
  friend struct detail::access;
  detail::launch_grid core_;
};

/// `global` work-items, rounded up to whole work-groups, for kernels that check `i < v.size`.
/// The groups are of `local` if it is given, else of the kernel's required size, else of up to 256.
template <detail::work_size_like Global, detail::work_size_like... Local>
  requires(sizeof...(Local) <= 1)
grid at_least(const Global& global, const Local&... local) {
  grid result(global, local...);
  detail::access::core(result).rounds_up = true;
  return result;
}

}  // namespace clsoa
