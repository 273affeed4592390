#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/argument.hpp>
#include <clsoa/detail/classify.hpp>

#include <type_traits>

namespace clsoa {

/// A kernel argument that stands for part of a container, or for a way of using it. It is made by
/// `field`, `subset` and `write_only`, and must not outlive the container.
class binding {
 private:
  friend struct detail::access;
  explicit binding(const detail::argument& core) noexcept : core_(core) {}

  detail::argument core_;
};

namespace detail {

template <class Container>
argument whole_container(Container& records) noexcept {
  return {.kind = argument_kind::container,
          .source = &access::core(records),
          .read_only = std::is_const_v<Container>};
}

}  // namespace detail

/// Promises that the kernel writes every element of these columns and reads none, so that nothing
/// is uploaded for them. Elements that it leaves unwritten become unspecified.
inline binding write_only(binding columns) noexcept {
  detail::access::core(columns).write_only = true;
  return columns;
}

/// The same for every column of a container.
template <class Container>
  requires detail::is_container<Container>
binding write_only(Container& records) noexcept {
  return write_only(detail::access::make<binding>(detail::whole_container(records)));
}

}  // namespace clsoa
