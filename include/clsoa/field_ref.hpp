#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/locate.hpp>

#include <type_traits>

namespace clsoa {
namespace detail {

template <class... Members>
concept member_path = (std::is_member_object_pointer_v<Members> && ...);

/// The type that a path of member pointers leads to from a T.
template <class T, class... Members>
struct path_end : std::type_identity<T> {};

template <class T, class Member, class Owner, class... Rest>
struct path_end<T, Member Owner::*, Rest...> : path_end<std::remove_cv_t<Member>, Rest...> {};

template <class T, class... Members>
using path_end_t = typename path_end<T, Members...>::type;

}  // namespace detail

/// Names a member of T, as `&Light::pos`, or for a nested one `{&Ray::origin, &Vec::x}`.
template <class T>
class field_ref {
 public:
  /// An empty path names the whole of T.
  template <class... Members>
    requires detail::member_path<Members...>
  field_ref(Members... path) noexcept {
    if constexpr (sizeof...(Members) > 0) core_ = detail::locate<T>(path...);
  }

 private:
  friend struct detail::access;
  detail::byte_range core_{0, sizeof(T)};
};

}  // namespace clsoa
