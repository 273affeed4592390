#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/argument.hpp>
#include <clsoa/detail/classify.hpp>

#include <cstddef>

namespace clsoa {

/// A kernel argument for a `local` pointer: room for `count` records. Each takes the size of the
/// kernel's own struct, which may be larger than `sizeof(T)`.
template <class T>
class local {
 public:
  /// Each work-group gets this many.
  explicit local(std::size_t count) noexcept
      : core_{.kind = detail::argument_kind::local,
              .is_typed = detail::value_like<T>,
              .local_size = count,
              .element_size = sizeof(T)} {}

 private:
  friend struct detail::access;
  detail::argument core_;
};

namespace detail {

template <class T>
inline constexpr bool is_local = false;

template <class T>
inline constexpr bool is_local<local<T>> = true;

}  // namespace detail
}  // namespace clsoa
