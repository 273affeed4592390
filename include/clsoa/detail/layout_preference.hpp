#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace clsoa::detail {

/// Which layout a container should have for plain kernels. Launches over a const container change
/// the library's choice, from any thread.
class layout_preference {
 public:
  enum class choice : std::uint8_t {
    none,
    declared,
    columns,
    columns_for_macros,  ///< A macro kernel uses the container, so anything else would convert it.
    settled,  ///< It had columns, but they cost its kernels too much. It is now declared.
  };

  layout_preference() = default;
  layout_preference(const layout_preference& other) noexcept { *this = other; }
  // NOLINTNEXTLINE(cert-oop54-cpp,bugprone-unhandled-self-assignment): assigning each member to
  // itself is harmless.
  layout_preference& operator=(const layout_preference& other) noexcept {
    asked = other.asked;
    chosen = other.chosen.load();
    losses = other.losses.load();
    return *this;
  }
  ~layout_preference() = default;

  /// What `set_layout` asked for, or nothing. The text lives until the process ends.
  std::string_view asked;
  mutable std::atomic<choice> chosen{choice::none};
  /// What the launches have cost for which the choice of columns was wrong.
  mutable std::atomic<unsigned> losses{0};
};

}  // namespace clsoa::detail
