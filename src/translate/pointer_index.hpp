#pragma once

// Which object a pointer points to, as expressions of OpenCL C.

#include "translate/pointer_target.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace clsoa::detail::translation {

/// An integer expression. Sums and products are computed as `clsoa_index`, which is as wide as a
/// pointer, so that they cannot overflow where the pointer arithmetic did not.
class index_text {
 public:
  index_text() = default;  ///< Zero.
  explicit index_text(std::size_t constant);
  /// An expression of any integer type, without a comma operator outside parentheses.
  static index_text any_integer(std::string text) { return {std::move(text), form::any_integer}; }
  /// A `clsoa_index` that needs no parentheses to be an operand.
  static index_text index(std::string text) { return {std::move(text), form::product}; }

  [[nodiscard]] index_text operator+(const index_text& right) const;
  [[nodiscard]] index_text operator-(const index_text& right) const;
  [[nodiscard]] index_text operator*(std::size_t factor) const;

  [[nodiscard]] bool is_zero() const noexcept { return form_ == form::constant && constant_ == 0; }
  /// For use as a subscript or an argument.
  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  /// As a `clsoa_index` or a constant, for use on the left of any binary operator.
  [[nodiscard]] std::string operand() const;

 private:
  enum class form : std::uint8_t { constant, any_integer, sum, product };
  index_text(std::string text, form kind) : text_(std::move(text)), form_(kind) {}

  std::string text_ = "0";
  form form_ = form::constant;
  std::size_t constant_ = 0;
};

/// A record, an element of a member within it, and a byte within that element. A variable holds
/// these as one number. They are kept apart where possible, since splitting them takes a division.
struct position {
  enum class counting : std::uint8_t {
    apart,
    elements,  ///< `element` counts through all records.
    bytes,     ///< `byte` counts through all elements of all records.
  };

  counting counts = counting::apart;
  index_text record{}, element{}, byte{};

  /// What a variable that points to `to` holds.
  static position from_number(const target& to, index_text number);
  [[nodiscard]] index_text number(const target& to) const;

  [[nodiscard]] position moved(const target& to, const index_text& objects) const;
  [[nodiscard]] position of_member(const target& parent, const selected_member& member) const;
};

}  // namespace clsoa::detail::translation
