#pragma once

#include <cstdint>

namespace clsoa {

/// A 16-bit IEEE float, for storage; arithmetic is done in `float`.
/// OpenCL's own `cl_half` will not do: it is the same C++ type as `cl_ushort`.
class half {
 public:
  /// Uninitialised, as a `float` is; `half{}` is zero.
  half() = default;

  /// Rounds to the nearest half, ties to even.
  half(float value) noexcept;

  /// Exact.
  operator float() const noexcept;

  /// The half with this bit pattern.
  [[nodiscard]] static constexpr half from_bits(std::uint16_t bits) noexcept {
    half result{};
    result.bits_ = bits;
    return result;
  }

  /// The bit pattern, as a `cl_half` holds it.
  [[nodiscard]] constexpr std::uint16_t bits() const noexcept { return bits_; }

 private:
  std::uint16_t bits_;
};

}  // namespace clsoa
