#pragma once

#include <type_traits>

namespace clsoa {
namespace detail {

/// A member, and the way on from there. Each is a pointer to a member, or another such path.
template <class Outer, class Inner>
struct nested_path {
  Outer outer;
  Inner inner;
};

template <class Step>
inline constexpr bool is_path_step = std::is_member_object_pointer_v<Step>;
template <class Outer, class Inner>
inline constexpr bool is_path_step<nested_path<Outer, Inner>> = true;

template <class... Members>
concept member_path = (is_path_step<Members> && ...);

/// The type that a path of member pointers leads to from a T.
template <class T, class... Members>
struct path_end : std::type_identity<T> {};

template <class T, class Member, class Owner, class... Rest>
struct path_end<T, Member Owner::*, Rest...> : path_end<std::remove_cv_t<Member>, Rest...> {};

template <class T, class Outer, class Inner, class... Rest>
struct path_end<T, nested_path<Outer, Inner>, Rest...> : path_end<T, Outer, Inner, Rest...> {};

template <class T, class... Members>
using path_end_t = typename path_end<T, Members...>::type;

}  // namespace detail

/// One value that names a nested field, from the outside in: `path(&Ray::origin, &Vec::x)`. It
/// serves wherever a pointer to a member does.
template <class First, class... Rest>
  requires detail::member_path<First, Rest...>
constexpr auto path(First first, Rest... rest) noexcept {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return detail::nested_path<First, decltype(clsoa::path(rest...))>{first, clsoa::path(rest...)};
  }
}

}  // namespace clsoa
