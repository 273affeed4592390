#pragma once

#include <clsoa/detail/shape.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

namespace clsoa::detail {

template <class T>
union fake_object_storage {
  constexpr fake_object_storage() : unused() {}
  constexpr ~fake_object_storage() {}  // NOLINT(modernize-use-equals-default): that may be deleted
  char unused;
  T object;
};

/// A T that is never constructed, only pointed into. It is defined rather than `extern`, since a
/// function-local type has no linkage.
template <class T>
inline constinit fake_object_storage<T> fake_object;

template <class T>
std::size_t offset_in(const volatile void* member) {
  return static_cast<std::size_t>(static_cast<const volatile char*>(member) -
                                  &fake_object<T>.unused);
}

template <class T>
struct array_traits {};

template <class T, std::size_t N>
struct array_traits<T[N]> {
  using element = T;
  static constexpr std::size_t extent = N;
};

template <class T, std::size_t N>
struct array_traits<std::array<T, N>> : array_traits<T[N == 0 ? 1 : N]> {
  static constexpr std::size_t extent = N;
};

template <class T>
concept array_type = requires { array_traits<T>::extent; };

template <class T>
struct innermost : std::type_identity<T> {};

template <array_type T>
struct innermost<T> : innermost<std::remove_cv_t<typename array_traits<T>::element>> {};

/// The element type of a possibly nested array; any other type as it is.
template <class T>
using innermost_t = typename innermost<std::remove_cv_t<T>>::type;

}  // namespace clsoa::detail
