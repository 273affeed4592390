#pragma once

// Reads the arguments by which an algorithm is told which field to work on.

#include <clsoa/detail/algorithm_core.hpp>
#include <clsoa/expression.hpp>
#include <clsoa/field_ref.hpp>
#include <clsoa/sort_order.hpp>

#include <cstddef>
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

template <class Reached, position At, class Outer, class Inner>
auto operator/(cursor<Reached, At> start, const nested_path<Outer, Inner>& path) {
  return start / path.outer / path.inner;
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

/// Appends the value that `key` has reached, or each element if that is an array.
template <class Reached, position At>
void add_elements(std::vector<operand>& keys, cursor<Reached, At> key) {
  if constexpr (array_type<Reached>) {
    using element = std::remove_cv_t<innermost_t<Reached>>;
    for (std::size_t at = 0; at < sizeof(Reached); at += sizeof(element)) {
      keys.emplace_back(key.at).member = {key.at.member.offset + at, sizeof(element),
                                          value_type_of<element>()};
    }
  } else {
    keys.push_back(key.at);
  }
}

template <class T>
concept key_like = scalar_like<std::remove_cv_t<innermost_t<T>>>;

template <class T, class Reached, position At>
void add_keys(std::vector<operand>& keys, cursor<Reached, At> key) {
  static_assert(key_like<Reached>,
                "clsoa: a sort key must be a scalar or an array of scalars; name a field, as "
                "&Light::intensity, a path to one, as (&Light::pos, &clsoa::float3::y), or a "
                "clsoa::computed value");
  if constexpr (key_like<Reached>) add_elements(keys, key);
}

/// A key ends where its path reaches scalars, and an order belongs to the key before it.
template <class T, class Reached, position At, class Part, class... Rest>
void add_keys(std::vector<operand>& keys, cursor<Reached, At> key, const Part& part,
              const Rest&... rest) {
  if constexpr (std::is_same_v<Part, sort_order>) {
    static_assert(key_like<Reached>,
                  "clsoa: an order goes after its key, as in (&Light::intensity, descending)");
    key.at.descending = part == descending;
    add_keys<T>(keys, key, rest...);
  } else if constexpr (key_like<Reached>) {
    add_elements(keys, key);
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
  if constexpr (std::is_same_v<First, sort_order>) {
    add_keys<T>(keys, cursor<T>(), first, rest...);
  } else {
    add_keys<T>(keys, cursor<T>() / first, rest...);
  }
  return keys;
}

template <class T, class... Path>
operand scalar_key(sort_order order, const Path&... path) {
  auto key = follow<T>(path...);
  static_assert(scalar_like<typename decltype(key)::type>,
                "clsoa: min_element and max_element compare scalars; name a field, a lane of one, "
                "or a clsoa::computed value");
  key.at.descending = order == descending;
  return key.at;
}

}  // namespace clsoa::detail::algorithm
