#pragma once

#include <clsoa/detail/classify.hpp>
#include <clsoa/detail/fake_object.hpp>
#include <clsoa/detail/shape.hpp>
#include <clsoa/path.hpp>

#include <cstddef>
#include <type_traits>

namespace clsoa::detail {

template <class T, class Outer, class Inner, class... Rest>
byte_range locate(nested_path<Outer, Inner> first, Rest... rest);

/// Follows member pointers down from a T, through the first element of any array on the way.
template <class T, class Member, class Owner, class... Rest>
byte_range locate(Member Owner::*member, Rest... rest) {
  static_assert(std::is_base_of_v<Owner, T>,
                "clsoa: this member belongs to another type; name a nested field from the outside "
                "in, as (&Ray::origin, &Vec::x)");
  if constexpr (!std::is_base_of_v<Owner, T>) {
    return {};
  } else {
    const std::size_t offset = offset_in<T>(__builtin_addressof(fake_object<T>.object.*member));
    if constexpr (sizeof...(Rest) > 0) {
      const byte_range inner = locate<innermost_t<Member>>(rest...);
      return {offset + inner.offset, inner.size, inner.type};
    } else if constexpr (value_like<std::remove_cv_t<Member>>) {
      return {offset, sizeof(Member), value_type_of<std::remove_cv_t<Member>>()};
    } else {
      return {offset, sizeof(Member)};
    }
  }
}

template <class T, class Outer, class Inner, class... Rest>
byte_range locate(nested_path<Outer, Inner> first, Rest... rest) {
  return locate<T>(first.outer, first.inner, rest...);
}

}  // namespace clsoa::detail
