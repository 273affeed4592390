#include "schema/value_conversion.hpp"

#include "schema/text.hpp"
#include "schema/value_type.hpp"

#include <clsoa/error.hpp>
#include <clsoa/half.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

namespace clsoa::detail {
namespace {

template <class Visit>
void with_type(scalar kind, Visit visit) {
  switch (kind) {
    case scalar::i8:
      return visit(std::int8_t{});
    case scalar::boolean:
    case scalar::u8:
      return visit(std::uint8_t{});
    case scalar::i16:
      return visit(std::int16_t{});
    case scalar::u16:
      return visit(std::uint16_t{});
    case scalar::i32:
      return visit(std::int32_t{});
    case scalar::u32:
      return visit(std::uint32_t{});
    case scalar::i64:
      return visit(std::int64_t{});
    case scalar::u64:
      return visit(std::uint64_t{});
    case scalar::f16:
      return visit(half{});
    case scalar::f32:
      return visit(float{});
    case scalar::f64:
      return visit(double{});
  }
}

template <class T>
auto widened(T value) {
  if constexpr (!std::is_integral_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value);
  }
}

template <class To, class From>
bool fits(From value) {
  if constexpr (std::is_same_v<To, double>) {
    return true;
  } else if constexpr (!std::is_integral_v<To>) {
    const double largest = std::is_same_v<To, half> ? 65504 : std::numeric_limits<float>::max();
    const auto real = static_cast<double>(value);
    return !std::isfinite(real) || std::abs(real) <= largest;
  } else if constexpr (std::is_integral_v<From>) {
    return std::in_range<To>(value);
  } else {
    return value == std::trunc(value) &&
           value >= static_cast<double>(std::numeric_limits<To>::min()) &&
           value < std::ldexp(1.0, std::numeric_limits<To>::digits);
  }
}

template <class From>
void store_as(scalar kind, From value, std::byte* to) {
  with_type(kind, [&]<class To>(To /*tag*/) {
    if (!fits<To>(value)) {
      std::array<char, 32> text{};
      std::to_chars(text.data(), text.data() + text.size() - 1, value);
      throw error(concat(text.data(), " is out of range for ", device_name({kind, 1}),
                         ", or would lose its fraction"));
    }
    const To converted =
        static_cast<std::conditional_t<std::is_same_v<To, half>, float, To>>(value);
    std::memcpy(to, &converted, sizeof(To));
  });
}

}  // namespace

void convert_value(value_type given, const void* from, value_type declared, std::byte* to) {
  if (on_device(given).kind == declared.kind) {
    std::memcpy(to, from, data_size(declared));
    return;
  }
  with_type(given.kind, [&]<class From>(From lane) {
    for (std::size_t index = 0; index < declared.lanes; ++index) {
      std::memcpy(&lane, static_cast<const std::byte*>(from) + index * sizeof(From), sizeof(From));
      store_as(declared.kind, widened(lane), to + index * size_of(declared.kind));
    }
  });
}

}  // namespace clsoa::detail
