#pragma once

// Reads the arguments by which an algorithm is told which field to work on.

#include <clsoa/detail/algorithm_core.hpp>
#include <clsoa/expression.hpp>
#include <clsoa/field_ref.hpp>

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace clsoa::detail::algorithm {

template <class Container>
concept any_container = is_container<std::remove_const_t<Container>>;

template <class Container, class T>
concept container_of = is_container<Container> && std::is_same_v<typename Container::value_type, T>;

template <class T>
concept integer_like = std::is_enum_v<T> || (std::is_integral_v<T> && !std::is_same_v<T, bool>);

template <class Container>
concept index_container = is_container<Container> && integer_like<typename Container::value_type>;

enum class position { record, member, formula };

/// How far a list of arguments has led into a T: to a value of type `Reached`.
template <class Reached, position At = position::record>
struct cursor {
  using type = Reached;
  operand at{{0, sizeof(Reached)}};
};

template <class Reached, position At, class Member, class Owner>
cursor<std::remove_cv_t<Member>, position::member> operator/(cursor<Reached, At> outer,
                                                             Member Owner::*member) {
  static_assert(!array_type<Reached>,
                "clsoa: this path leads through an array; pick an element with clsoa::computed, as "
                "in computed<float>(\"r.points[2].x\")");
  static_assert(At != position::formula,
                "clsoa: no member can follow a computed value; name the lane in its text");
  const byte_range inner = locate<Reached>(member);
  return {{{outer.at.member.offset + inner.offset, inner.size, inner.type}}};
}

template <class Reached, position At, class Value>
cursor<Value, position::formula> operator/(cursor<Reached, At> /*record*/,
                                           const computed<Value>& value) {
  static_assert(At == position::record,
                "clsoa: a computed value cannot continue a path; write the whole path in its text");
  return {{.formula = &access::core(value), .formula_type = value_type_of<Value>()}};
}

template <class Reached, position At, class Other>
cursor<int> operator/(cursor<Reached, At> /*outer*/, const Other& /*other*/) {
  static_assert(sizeof(Other) == 0,
                "clsoa: a device cannot run C++; name a field, as &Light::intensity, or give "
                "OpenCL C in a clsoa::computed");
  return {};
}

template <class T, class... Path>
auto follow(const Path&... path) {
  return (cursor<T>() / ... / path);
}

template <bool Descending>
struct sort_order {};

template <class Part>
inline constexpr bool is_sort_order =
    std::is_same_v<Part, sort_order<false>> || std::is_same_v<Part, sort_order<true>>;

template <class T, class Reached, position At>
void add_keys(std::vector<operand>& keys, cursor<Reached, At> key) {
  static_assert(scalar_like<Reached>,
                "clsoa: a sort key must be a scalar; name a field, as &Light::intensity, a path to "
                "one, as (&Light::pos, &clsoa::float3::y), or a clsoa::computed value");
  keys.push_back(key.at);
}

/// A key ends where its path reaches a scalar, and an order belongs to the key before it.
template <class T, class Reached, position At, class Part, class... Rest>
void add_keys(std::vector<operand>& keys, cursor<Reached, At> key, const Part& part,
              const Rest&... rest) {
  if constexpr (is_sort_order<Part>) {
    static_assert(scalar_like<Reached>,
                  "clsoa: an order goes after its key, as in (&Light::intensity, descending)");
    key.at.descending = std::is_same_v<Part, sort_order<true>>;
    add_keys<T>(keys, key, rest...);
  } else if constexpr (scalar_like<Reached>) {
    keys.push_back(key.at);
    add_keys<T>(keys, cursor<T>() / part, rest...);
  } else {
    add_keys<T>(keys, key / part, rest...);
  }
}

template <class T>
std::vector<operand> sort_keys() {
  std::vector<operand> keys;
  add_keys<T>(keys, cursor<T>());
  return keys;
}

template <class T, class First, class... Rest>
std::vector<operand> sort_keys(const First& first, const Rest&... rest) {
  std::vector<operand> keys;
  if constexpr (is_sort_order<First>) {
    add_keys<T>(keys, cursor<T>(), first, rest...);
  } else {
    add_keys<T>(keys, cursor<T>() / first, rest...);
  }
  return keys;
}

template <reduction How>
struct reducer {};

template <class Part>
inline constexpr bool is_reducer = false;
template <reduction How>
inline constexpr bool is_reducer<reducer<How>> = true;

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

template <class Reached, position At, class Part, class Next, class... Rest>
auto reduce_along(const container& records, cursor<Reached, At> term, const Part& part,
                  const Next& next, const Rest&... rest) {
  return reduce_along(records, term / part, next, rest...);
}

}  // namespace clsoa::detail::algorithm
