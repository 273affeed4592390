// The part of body_reader that reads expressions.

#include "source/body_reader.hpp"
#include "source/constant_reader.hpp"

#include <utility>

namespace clsoa::detail::source {
namespace {

bool is_assignment(const token& sign) {
  return sign.kind == token_kind::punctuator && sign.text.ends_with('=') &&
         precedence_of(sign) == 0;
}

bool is_increment(const token& sign) { return sign == "++" || sign == "--"; }

bool is_prefix(const token& sign) {
  return sign.text.size() == 1 && sign.text.find_first_of("*&+-!~") == 0;
}

}  // namespace

std::uint32_t body_reader::read_expression() {
  const std::size_t first = cursor_.position();
  std::uint32_t left = read_assignment();
  while (cursor_.accept(",")) {
    const std::size_t sign = cursor_.position() - 1;
    left = add(expression_kind::comma, first, sign, {left, read_assignment()});
  }
  return left;
}

std::uint32_t body_reader::read_assignment() {
  const nesting_level level = cursor_.descend();
  const std::size_t first = cursor_.position();
  const std::uint32_t left = read_binary(1);
  const std::size_t sign = cursor_.position();
  if (cursor_.accept("?")) {
    const std::uint32_t chosen = read_expression();
    cursor_.expect(":");
    return add(expression_kind::conditional, first, sign, {left, chosen, read_assignment()});
  }
  if (!is_assignment(cursor_.peek())) return left;
  cursor_.take();
  return add_modification(add(expression_kind::assignment, first, sign, {left, read_assignment()}));
}

std::uint32_t body_reader::read_binary(int lowest_precedence) {
  const std::size_t first = cursor_.position();
  std::uint32_t left = read_unary();
  while (precedence_of(cursor_.peek()) >= lowest_precedence) {
    const std::size_t sign = cursor_.position();
    const std::uint32_t right = read_binary(precedence_of(cursor_.take()) + 1);
    left = add(expression_kind::binary, first, sign, {left, right});
  }
  return left;
}

std::uint32_t body_reader::read_unary() {
  const nesting_level level = cursor_.descend();
  const std::size_t first = cursor_.position();
  const token& next = cursor_.peek();
  if (next == "sizeof") return read_size_of();
  if (starts_cast()) return read_cast();
  if (!is_prefix(next) && !is_increment(next)) return read_suffixes(read_primary());
  cursor_.take();
  if (next == "*") return add(expression_kind::indirection, first, first, {read_unary()});
  const std::uint32_t made = add(expression_kind::prefix, first, first, {read_unary()});
  return is_increment(next) ? add_modification(made) : made;
}

std::uint32_t body_reader::read_size_of() {
  const std::size_t first = cursor_.position();
  cursor_.take();
  if (!starts_cast()) return add(expression_kind::size_of, first, first, {read_unary()});
  const qualified_type type = read_type_in_parentheses();
  const std::uint32_t made = add(expression_kind::size_of, first, first);
  body_.expressions[made].type = type;
  return made;
}

/// A name in parentheses before another name or a number is a type that only the driver knows.
bool body_reader::starts_cast() const {
  if (cursor_.peek() != "(" || !cursor_.peek(1).is_identifier()) return false;
  const token_kind after = cursor_.peek(3).kind;
  return types_.starts_type(cursor_.peek(1)) ||
         (cursor_.peek(2) == ")" &&
          (after == token_kind::identifier || after == token_kind::number));
}

qualified_type body_reader::read_type_in_parentheses() {
  const std::size_t first = cursor_.position();
  cursor_.expect("(");
  const qualified_type type = types_.read_type_name();
  cursor_.expect(")");
  note_unread({first, cursor_.position()});
  return type;
}

std::uint32_t body_reader::read_cast() {
  const std::size_t first = cursor_.position();
  const qualified_type type = read_type_in_parentheses();
  const bool is_compound_literal = cursor_.peek() == "{";
  const std::uint32_t operand = is_compound_literal ? read_initializer() : read_unary();
  const std::uint32_t made = add(expression_kind::cast, first, first, {operand});
  body_.expressions[made].type = type;
  return is_compound_literal ? read_suffixes(made) : made;
}

std::uint32_t body_reader::read_suffixes(std::uint32_t operand) {
  const std::size_t first = body_.expressions[operand].tokens.first;
  while (true) {
    const std::size_t sign = cursor_.position();
    if (cursor_.accept("[")) {
      const std::uint32_t index = read_expression();
      cursor_.expect("]");
      operand = add(expression_kind::subscript, first, sign, {operand, index});
    } else if (cursor_.accept(".") || cursor_.accept("->")) {
      if (cursor_[sign] == "->")
        operand = add(expression_kind::indirection, first, sign, {operand});
      cursor_.take_identifier();
      operand = add(expression_kind::member, first, sign, {operand});
    } else if (is_increment(cursor_.peek())) {
      cursor_.take();
      operand = add_modification(add(expression_kind::postfix, first, sign, {operand}));
    } else {
      return operand;
    }
  }
}

std::uint32_t body_reader::read_primary() {
  const std::size_t first = cursor_.position();
  const token& next = cursor_.peek();
  if (next == "(" && cursor_.peek(1) == "{") return read_block_value();
  if (cursor_.accept("(")) {
    const std::uint32_t inner = read_expression();
    cursor_.expect(")");
    return add(expression_kind::parentheses, first, first, {inner});
  }
  if (next.is_identifier()) {
    const std::uint32_t variable = variable_named(next.text);
    if (variable == no_index && cursor_.peek(1) == "(") return read_call();
    cursor_.take();
    const std::uint32_t made =
        add(variable != no_index ? expression_kind::variable : expression_kind::name, first, first);
    body_.expressions[made].variable = variable;
    return made;
  }
  if (next.kind != token_kind::number && next.kind != token_kind::character &&
      next.kind != token_kind::string) {
    cursor_.refuse_next("an expression");
  }
  cursor_.take();
  while (next.kind == token_kind::string && cursor_.peek().kind == next.kind) cursor_.take();
  return add(expression_kind::literal, first, first);
}

/// The driver's macros and built-ins may take types: `vec_step(float4)`.
std::uint32_t body_reader::read_call() {
  const std::size_t first = cursor_.position();
  cursor_.move_to(first + 2);
  std::vector<std::uint32_t> arguments;
  while (!cursor_.accept(")")) {
    if (!arguments.empty()) cursor_.expect(",");
    const std::size_t start = cursor_.position();
    if (types_.starts_type(cursor_.peek())) {
      types_.read_type_name();
      note_unread({start, cursor_.position()});
      arguments.push_back(add(expression_kind::name, start, start));
    } else {
      arguments.push_back(read_assignment());
    }
  }
  return add(expression_kind::call, first, first, std::move(arguments));
}

/// The last statement of `({ a; b; })` gives the value, so that statement is not discarded.
std::uint32_t body_reader::read_block_value() {
  const std::size_t first = cursor_.position();
  const std::size_t known = body_.expressions.size();
  cursor_.expect("(");
  read_block();
  cursor_.expect(")");
  std::vector<std::uint32_t> value;
  if (body_.expressions.size() > known &&
      body_.expressions.back().kind == expression_kind::discarded) {
    value = std::move(body_.expressions.back().operands);
    body_.expressions.pop_back();
  }
  return add(expression_kind::list, first, first, std::move(value));
}

std::uint32_t body_reader::read_initializer() {
  const nesting_level level = cursor_.descend();
  const std::size_t first = cursor_.position();
  if (!cursor_.accept("{")) return read_assignment();
  std::vector<std::uint32_t> values;
  while (!cursor_.accept("}")) {
    while (cursor_.peek() == "." || cursor_.peek() == "[") {
      const std::size_t start = cursor_.position();
      const bool names_member = cursor_.accept(".");
      types_.skip();
      if (!names_member) note_unread({start, cursor_.position()});
      cursor_.accept("=");
    }
    values.push_back(read_initializer());
    if (cursor_.peek() != "}") cursor_.expect(",");
  }
  return add(expression_kind::list, first, first, std::move(values));
}

std::uint32_t body_reader::add(expression_kind kind, std::size_t first, std::size_t sign,
                               std::vector<std::uint32_t> operands) {
  const auto index = static_cast<std::uint32_t>(body_.expressions.size());
  for (const std::uint32_t operand : operands) body_.expressions[operand].parent = index;
  body_.expressions.push_back({kind, {first, cursor_.position()}, sign, std::move(operands)});
  return index;
}

std::uint32_t body_reader::add_statement(expression_kind kind, std::uint32_t operand) {
  const std::size_t first = body_.expressions[operand].tokens.first;
  return add(kind, first, first, {operand});
}

std::uint32_t body_reader::add_modification(std::uint32_t made) {
  const std::uint32_t variable = body_.variable_at(body_.expressions[made].operands[0]);
  if (variable != no_index) body_.variables[variable].is_modified = true;
  return made;
}

}  // namespace clsoa::detail::source
