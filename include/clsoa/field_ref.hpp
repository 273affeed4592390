#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/locate.hpp>
#include <clsoa/path.hpp>

namespace clsoa {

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
