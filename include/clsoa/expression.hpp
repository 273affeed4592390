#pragma once

// An expression is OpenCL C over a record `r` and its index `i`. It is built at first use, and
// reads only the columns that it names.

#include <clsoa/buffer.hpp>
#include <clsoa/detail/access.hpp>
#include <clsoa/detail/algorithm_core.hpp>
#include <clsoa/detail/classify.hpp>

#include <array>
#include <concepts>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace clsoa {

/// Gives an expression a constant by name. A new value of the same type never rebuilds it.
class arg {
 public:
  /// A scalar or vector, which keeps its type: write `0.5f` for a float.
  template <detail::value_like Value>
  arg(std::string_view name, const Value& value)
      : core_{std::string(name), detail::value_type_of<Value>()} {
    // A declared vector may have any number of bytes after its lanes.
    constexpr std::size_t room = sizeof(core_.bytes);
    std::memcpy(core_.bytes.data(), &value, sizeof(Value) < room ? sizeof(Value) : room);
  }

  /// A `global Element*`, such as a table to look values up in.
  template <class Element>
  arg(std::string_view name, const buffer<Element>& elements)
      : core_{.name = std::string(name),
              .type = detail::value_type_of<std::remove_const_t<Element>>(),
              .is_buffer = true,
              .read_only = std::is_const_v<Element>,
              .buffer = detail::handle<cl_mem>::retain(elements.get())} {}

 private:
  friend struct detail::access;
  detail::algorithm::named_value core_;
};

namespace detail::algorithm {

template <class... Args>
expression make_expression(std::string_view text, const Args&... args) {
  using list = std::array<named_value, sizeof...(Args)>;
  const auto values = std::make_shared<const list>(list{access::core(args)...});
  return {std::string(text), *values, values};
}

}  // namespace detail::algorithm

/// A scalar or vector worked out from each record. It can stand wherever an algorithm takes a
/// field, as in `sort(v, computed<float>("length(r.pos)"))`.
template <detail::value_like Value>
class computed {
  static_assert(!std::is_same_v<Value, half>, "clsoa: expressions work in float; use that");

 public:
  /// `expression` is OpenCL C over `r`, `i` and the `args`. A scalar is converted to Value; a
  /// vector must be of that type.
  explicit computed(std::string_view expression, const std::same_as<arg> auto&... args)
      : core_(detail::algorithm::make_expression(expression, args...)) {}

 private:
  friend struct detail::access;
  detail::algorithm::expression core_;
};

/// An operation of your own for `reduce` and `reduce_by_key`, as in `combine("a | b", 0u)`.
template <detail::value_like Identity>
class combine {
 public:
  /// `operation` is OpenCL C over `a` and `b`, of which `a` comes from the earlier records. It must
  /// be associative, but need not be commutative. `identity` is the result for no records.
  combine(std::string_view operation, const Identity& identity)
      : core_{std::string(operation), identity} {}

 private:
  friend struct detail::access;
  struct {
    std::string text;
    Identity identity;
  } core_;
};

}  // namespace clsoa
