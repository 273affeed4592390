#pragma once

#include <utility>

namespace clsoa::detail {

/// Reaches the compiled core of a public class, which befriends it.
struct access {
  template <class Face>
  static auto& core(Face& from) noexcept {
    return from.core_;
  }

  template <class Face, class Core>
  static Face make(Core core) noexcept {
    return Face(std::move(core));
  }
};

}  // namespace clsoa::detail
