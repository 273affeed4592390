#pragma once

#include "source/integer.hpp"
#include "source/token_cursor.hpp"

#include <optional>

namespace clsoa::detail::source {

/// From 1 for `||` to 10 for `*`. Zero if the token is not a binary operator.
int precedence_of(const token& sign);

/// Evaluates the literals and operators that #if and C's constant expressions have in common.
class constant_reader {
 public:
  /// `int_kind` is the type of a small literal and of a comparison.
  constant_reader(token_cursor& cursor, scalar int_kind) : cursor_(cursor), int_kind_(int_kind) {}
  virtual ~constant_reader() = default;

  /// Reads a conditional expression. Throws read_error if it has no known value.
  integer read();

 protected:
  /// Reads an operand that only one of the two languages has, if one is next.
  virtual std::optional<integer> read_special_operand() = 0;

  integer read_operand();

  /// False within an operand that &&, || or ?: passes over.
  [[nodiscard]] bool is_evaluated() const noexcept { return is_evaluated_; }

 private:
  integer read_operators(int lowest_precedence);

  template <class Read>
  integer read_nested(bool is_chosen, Read read_part);

  token_cursor& cursor_;
  scalar int_kind_;
  bool is_evaluated_ = true;
};

}  // namespace clsoa::detail::source
