#pragma once

// The arithmetic of integer constants, with the types and conversions of OpenCL C.

#include "schema/value_type.hpp"
#include "source/token.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace clsoa::detail::source {

bool is_integer(scalar kind);
bool is_signed(scalar kind);

/// The integer type of 1, 2, 4 or 8 bytes.
scalar integer_kind(std::size_t size, bool with_sign);

struct integer {
  std::uint64_t bits = 0;  ///< Extended by the sign, if the kind has one.
  scalar kind = scalar::i32;

  [[nodiscard]] bool is_negative() const { return is_signed(kind) && bits >> 63 != 0; }
  /// As a cast would convert it.
  [[nodiscard]] integer as(scalar target) const;
  [[nodiscard]] bool fits(scalar target) const;
  friend bool operator==(integer, integer) = default;
};

/// The type in which an operator combines values of these types.
scalar common_kind(scalar left, scalar right);

/// The value of a number or a character, in the first type from `narrowest` on that holds it.
/// Nothing for any other token, such as a floating-point number.
std::optional<integer> literal_value(const token& literal, scalar narrowest);

/// Applies any binary operator but && and ||. Nothing for a division by zero.
std::optional<integer> apply_operator(std::string_view sign, integer left, integer right);

}  // namespace clsoa::detail::source
