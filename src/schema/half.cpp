#include <clsoa/half.hpp>

#include <bit>
#include <cmath>
#include <limits>

namespace clsoa {
namespace {

constexpr std::uint32_t half_infinity = 0x7C00;
constexpr std::uint32_t half_quiet_nan = 0x7E00;
constexpr std::uint32_t exponent_rebias = (127U - 15U) << 23;
constexpr int dropped_bits = 13;

std::uint32_t magnitude_bits(float magnitude) {
  if (std::isnan(magnitude)) return half_quiet_nan;
  if (magnitude >= 65520.F) return half_infinity;
  // Subnormal halves are the multiples of 2^-24, which is the spacing of floats from 0.5 to 1.
  if (magnitude < 0x1p-14F) {
    return std::bit_cast<std::uint32_t>(magnitude + 0.5F) - std::bit_cast<std::uint32_t>(0.5F);
  }
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(magnitude) - exponent_rebias;
  const std::uint32_t is_odd = (bits >> dropped_bits) & 1U;
  return (bits + 0xFFFU + is_odd) >> dropped_bits;
}

}  // namespace

half::half(float value) noexcept
    : bits_(static_cast<std::uint16_t>((std::signbit(value) ? 0x8000U : 0U) |
                                       magnitude_bits(std::fabs(value)))) {}

half::operator float() const noexcept {
  const std::uint32_t bits = bits_ & 0x7FFFU;
  const float magnitude = bits > half_infinity    ? std::numeric_limits<float>::quiet_NaN()
                          : bits == half_infinity ? std::numeric_limits<float>::infinity()
                          : bits < 0x400U
                              ? static_cast<float>(bits) * 0x1p-24F
                              : std::bit_cast<float>((bits << dropped_bits) + exponent_rebias);
  return (bits_ & 0x8000U) != 0 ? -magnitude : magnitude;
}

}  // namespace clsoa
