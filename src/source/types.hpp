#pragma once

// The types of OpenCL C. Each is owned by a type_table.

#include "schema/value_type.hpp"
#include "source/integer.hpp"
#include "source/token.hpp"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace clsoa::detail::source {

enum class address_space : std::uint8_t { unstated, private_, global, local, constant, generic };

struct type_qualifiers {
  address_space space = address_space::unstated;
  bool is_const = false;
  bool is_volatile = false;
  bool is_restrict = false;

  void add(const type_qualifiers& more) {
    if (more.space != address_space::unstated) space = more.space;
    is_const = is_const || more.is_const;
    is_volatile = is_volatile || more.is_volatile;
    is_restrict = is_restrict || more.is_restrict;
  }
};

struct data_type;

/// A type as one declaration uses it.
struct qualified_type {
  const data_type* base = nullptr;
  /// As it was written, without qualifiers, for use in sizeof: "body_t", "struct Body", "int[4]".
  /// A pointer, a function and a struct without a tag have a spelling only through a typedef.
  std::string_view spelling{};
  type_qualifiers qualifiers{};
  /// A typedef's `aligned` attribute, which changes the alignment but not the size; else zero.
  std::size_t stated_alignment = 0;

  const data_type* operator->() const noexcept { return base; }
  [[nodiscard]] std::size_t alignment() const noexcept;
};

struct member {
  std::string_view name;  ///< Empty for an anonymous struct or union.
  qualified_type type;
  std::size_t offset = 0;  ///< From the start of the struct or union that declares it.
};

struct parameter {
  std::string_view name;  ///< May be empty.
  qualified_type type;    ///< An array has become a pointer.
  token_range tokens;
};

enum class type_kind : std::uint8_t {
  value,  ///< A scalar, a vector or an enum.
  pointer,
  array,
  struct_,
  union_,
  function,
  opaque,  ///< Known only by its name: void, image2d_t, or a typedef that could not be read.
};

struct data_type {
  type_kind kind = type_kind::opaque;
  std::string_view name{};   ///< "float3", "struct Body", or the first typedef of an untagged type.
  bool is_complete = false;  ///< Whether the size, the alignment and the members are known.
  std::size_t size = 0;
  std::size_t alignment = 1;

  value_type value{};
  qualified_type element{};  ///< What a pointer points to, an array holds or a function returns.
  std::size_t count = 0;     ///< An array's elements; zero for [].
  std::vector<member> members{};
  std::vector<parameter> parameters{};

  // These two are kept within limits, so that a walk over members and elements may recurse.
  std::size_t depth = 0;
  std::size_t nested_members = 0;

  [[nodiscard]] bool is_integer() const {
    return kind == type_kind::value && value.lanes == 1 && source::is_integer(value.kind);
  }
  [[nodiscard]] bool is_record() const noexcept {
    return kind == type_kind::struct_ || kind == type_kind::union_;
  }
};

inline std::size_t qualified_type::alignment() const noexcept {
  return stated_alignment != 0 ? stated_alignment : base->alignment;
}

}  // namespace clsoa::detail::source
