#pragma once

#include <clsoa/detail/prelude.hpp>
#include <clsoa/detail/reflect.hpp>

#include <array>
#include <string>
#include <string_view>

namespace clsoa {

/// Stands for T in `build` and `prelude` when the kernel's source defines the struct itself, and
/// follows it with `SOA_ADOPT(T);`.
template <class T>
struct adopt {};

namespace detail {

template <class T>
prelude_type prelude_entry(const T* /*tag*/) {
  return {&schema_of<T, role::block>(), false};
}

template <class T>
prelude_type prelude_entry(const adopt<T>* /*tag*/) {
  return {&schema_of<T, role::block>(), true};
}

template <class... Types>
std::array<prelude_type, sizeof...(Types)> prelude_entries() {
  return {prelude_entry(static_cast<const Types*>(nullptr))...};
}

}  // namespace detail

/// The OpenCL C that `build` puts before a source, for these record and block types.
template <class... Types>
[[nodiscard]] std::string prelude() {
  return detail::prelude_source(detail::prelude_entries<Types...>());
}

/// What `SOA_PARAMS(T, name)` expands to, a parameter to a line. It is for reading: the generated
/// names may change between releases.
template <class T>
[[nodiscard]] std::string parameter_list(std::string_view name) {
  return detail::parameter_list_source(detail::schema_of<T>(), name);
}

}  // namespace clsoa
