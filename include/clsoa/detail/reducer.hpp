#pragma once

// Reads the operation that a reduction ends with, and works out the type of its result.

#include <clsoa/detail/operand.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace clsoa::detail::algorithm {

template <reduction How>
struct reducer {};

template <class Part>
inline constexpr bool is_reducer = false;
template <reduction How>
inline constexpr bool is_reducer<reducer<How>> = true;
template <class Identity>
inline constexpr bool is_reducer<clsoa::combine<Identity>> = true;

template <reduction How>
operation operation_of(reducer<How> /*how*/) {
  return How;
}

template <class Identity>
operation operation_of(const clsoa::combine<Identity>& how) {
  return access::core(how).text;
}

template <class Value, reduction How>
struct reduced : std::type_identity<Value> {};

template <scalar_like Value>
struct reduced<Value, reduction::sum> {
  static constexpr scalar kind = scalar_of<Value>();
  static constexpr bool is_signed =
      kind == scalar::i8 || kind == scalar::i16 || kind == scalar::i32 || kind == scalar::i64;
  using type = std::conditional_t<
      kind == scalar::f64, double,
      std::conditional_t<kind == scalar::f16 || kind == scalar::f32, float,
                         std::conditional_t<is_signed, std::int64_t, std::uint64_t>>>;
};

template <class Value, reduction How>
using reduced_t = typename reduced<Value, How>::type;

template <class Reached, position At, reduction How>
reduced_t<Reached, How> reduce_along(const container& records, cursor<Reached, At> term,
                                     reducer<How> /*how*/) {
  reduced_t<Reached, How> result{};
  reduce(records, term.at, How, std::as_writable_bytes(std::span(&result, 1)));
  return result;
}

/// Neither a field nor an identity is narrowed to the other's type.
template <class Value, class Identity>
struct combined : std::conditional<std::is_same_v<Value, half>, float, Value> {};

template <class Value, class Identity>
  requires std::is_arithmetic_v<Value> && std::is_arithmetic_v<Identity>
struct combined<Value, Identity> : std::common_type<Value, Identity> {};

template <class Reached, position At, class Identity>
auto reduce_along(const container& records, cursor<Reached, At> term,
                  const clsoa::combine<Identity>& how) {
  static_assert(value_like<Reached>, "clsoa: combine needs a scalar or vector field");
  typename combined<Reached, Identity>::type result{};
  const clsoa::arg identity("identity", access::core(how).identity);
  reduce_in_order(records, term.at, access::core(how).text, access::core(identity),
                  value_type_of<decltype(result)>(), reinterpret_cast<std::byte*>(&result));
  return result;
}

template <class Reached, position At, class Part, class Next, class... Rest>
auto reduce_along(const container& records, cursor<Reached, At> term, const Part& part,
                  const Next& next, const Rest&... rest) {
  return reduce_along(records, term / part, next, rest...);
}

}  // namespace clsoa::detail::algorithm
