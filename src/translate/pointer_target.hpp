#pragma once

// What is known, before a kernel runs, of the place that a pointer into a container points to.

#include "source/types.hpp"
#include "translate/record_part.hpp"

#include <compare>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>

namespace clsoa::detail::translation {

/// An object within some record of a container.
struct target {
  static constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

  std::size_t container = 0;
  const record_part* part = nullptr;
  const source::data_type* type = nullptr;
  /// The object is some of the bytes of an element of `part`: a member of a union, or what a cast
  /// pointer sees. Otherwise it is one or more whole elements.
  bool is_inner = false;
  /// How many objects of its type are known to begin here, and to end within the member. It is
  /// `unbounded` for records, and for an element whose index is not known.
  std::size_t count = unbounded;
  /// The pointer has the type of its array's elements, so C does not let it leave that array.
  bool is_element = false;

  [[nodiscard]] bool is_array() const noexcept { return type->kind == source::type_kind::array; }
  /// Whether it is a whole record.
  [[nodiscard]] bool is_record() const noexcept { return !is_inner && part->shape->name.empty(); }
  /// Whether C's own rules keep a pointer that moves any distance among objects like this one.
  [[nodiscard]] bool may_move() const noexcept { return is_element || is_record(); }
  /// The distance to the next object, in bytes if `is_inner` and otherwise in elements of `part`.
  [[nodiscard]] std::size_t step() const noexcept;

  friend auto operator<=>(const target&, const target&) = default;
};

/// The first element of an array.
target element_of(target array);

struct selected_member {
  target place;
  std::size_t offset = 0;  ///< If the place is inner: its bytes from the union, or from the parent.
  bool is_volatile = false;
};

/// Nothing if there is no such member, or if it has no size or lies unaligned within a union.
std::optional<selected_member> member_of(const target& parent, std::string_view name);

/// The target of a pointer that is converted to point to `type`. Nothing if an object of that type
/// might reach beyond one element of one field.
std::optional<target> converted(target from, const source::data_type& type);

}  // namespace clsoa::detail::translation
