#pragma once

namespace clsoa::detail {

/// Reaches the compiled core of a public class, which befriends it.
struct access {
  template <class Face>
  static auto& core(Face& from) noexcept {
    return from.core_;
  }
};

}  // namespace clsoa::detail
