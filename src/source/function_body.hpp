#pragma once

// A function's body as a list of expressions, with each name resolved to its variable.

#include "source/translation_unit.hpp"

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace clsoa::detail::source {

/// Stands for no expression, or no variable.
inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

enum class expression_kind : std::uint8_t {
  literal,
  variable,  ///< A parameter or a local variable.
  name,      ///< Any other identifier.
  parentheses,
  call,  ///< The operands are the arguments, and `sign` is the function's name.
  subscript,
  indirection,  ///< `*p`, or the `p->` of `p->x`, which is read as `(*p).x`.
  member,       ///< `sign` is the dot or the arrow, and the next token is the member's name.
  prefix,
  postfix,
  binary,
  assignment,
  conditional,
  comma,
  cast,
  size_of,  ///< It has no operand if it is applied to a type.
  list,     ///< Initializers in braces, or the value of a block that stands in an expression.
  unread,   ///< The operand is a variable that is named in `asm`, or within a type.

  // Each of these stands for the statement that holds its one operand.
  discarded,
  test,
  returned,
  initialization,
};

struct expression {
  expression_kind kind{};
  token_range tokens;
  std::size_t sign = 0;  ///< The index of the operator's token, or else of the first token.
  std::vector<std::uint32_t> operands{};
  std::uint32_t parent = no_index;
  std::uint32_t variable = no_index;  ///< The one that is named or initialized.
  qualified_type type{};              ///< What a cast converts to, or `sizeof` is applied to.
};

struct local_variable {
  std::string_view name;
  qualified_type type;
  token_range declarator{};  ///< Without the initializer. Empty for a parameter.
  bool is_modified = false;  ///< It is, by itself, the target of an assignment, `++` or `--`.
};

/// One statement that declares variables: `const int a = 1, *b;`.
struct local_declaration {
  token_range specifiers;
  std::vector<std::uint32_t> variables{};
};

/// A `for` loop that has a test and a step, by the indices of its expressions.
struct for_loop {
  std::uint32_t first = 0;
  std::uint32_t test = 0;
  std::uint32_t step = 0;
  std::uint32_t end = 0;   ///< The first expression after its body.
  bool has_label = false;  ///< A jump may enter the body without passing the head.
};

/// The order of statements is kept, but their nesting only for `loops`.
struct function_body {
  /// Each comes after its operands, so that a loop can take the place of a recursive walk.
  std::vector<expression> expressions;
  std::vector<local_variable> variables;  ///< The parameters come first.
  std::vector<local_declaration> declarations;
  std::vector<for_loop> loops;  ///< In the order of their steps.

  [[nodiscard]] std::uint32_t without_parentheses(std::uint32_t at) const {
    while (expressions[at].kind == expression_kind::parentheses) at = expressions[at].operands[0];
    return at;
  }

  /// The variable that the expression is, perhaps in parentheses, or else `no_index`.
  [[nodiscard]] std::uint32_t variable_at(std::uint32_t at) const {
    return expressions[without_parentheses(at)].variable;
  }
};

/// A table that knows the unit's types, and to which function bodies can add theirs.
type_table table_for_bodies(const translation_unit& unit);

/// Throws read_error for what it does not understand. The result refers to `unit` and `types`.
function_body read_body(const translation_unit& unit, const function& defined, type_table& types);

}  // namespace clsoa::detail::source
