#include "source/constant_reader.hpp"

#include <utility>

namespace clsoa::detail::source {

int precedence_of(const token& sign) {
  static constexpr std::pair<std::string_view, int> operators[]{
      {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  if (sign.kind != token_kind::punctuator) return 0;
  for (const auto& [text, precedence] : operators) {
    if (sign == text) return precedence;
  }
  return 0;
}

template <class Read>
integer constant_reader::read_nested(bool is_chosen, Read read_part) {
  const nesting_level level = cursor_.descend();
  const bool outer = std::exchange(is_evaluated_, is_evaluated_ && is_chosen);
  const integer value = read_part();
  is_evaluated_ = outer;
  return value;
}

integer constant_reader::read() {
  const integer condition = read_operators(1);
  if (!cursor_.accept("?")) return condition;
  const bool holds = condition.bits != 0;
  const integer first = read_nested(holds, [&] { return read(); });
  cursor_.expect(":");
  const integer second = read_nested(!holds, [&] { return read(); });
  return (holds ? first : second).as(common_kind(first.kind, second.kind));
}

integer constant_reader::read_operators(int lowest_precedence) {
  integer left = read_operand();
  while (precedence_of(cursor_.peek()) >= lowest_precedence) {
    const token& sign = cursor_.take();
    const bool is_logical = sign == "&&" || sign == "||";
    const bool is_decided = is_logical && (left.bits != 0) == (sign == "||");
    const integer right =
        read_nested(!is_decided, [&] { return read_operators(precedence_of(sign) + 1); });
    if (is_logical) {
      left = {(is_decided ? left : right).bits != 0, int_kind_};
      continue;
    }
    const std::optional<integer> result = apply_operator(sign.text, left, right);
    if (!result && is_evaluated_) refuse(sign, "a constant is divided by zero");
    left = result.value_or(integer{0, common_kind(left.kind, right.kind)});
    // A comparison gives an int, which is wider in #if.
    left = left.as(common_kind(left.kind, int_kind_));
  }
  return left;
}

integer constant_reader::read_operand() {
  const nesting_level level = cursor_.descend();
  if (const std::optional<integer> special = read_special_operand()) return *special;
  if (cursor_.accept("(")) {
    const integer inner = read();
    cursor_.expect(")");
    return inner;
  }
  if (cursor_.accept("!")) return {read_operand().bits == 0, int_kind_};
  if (cursor_.accept("~")) return *apply_operator("^", integer{~std::uint64_t{0}}, read_operand());
  if (cursor_.accept("-")) return *apply_operator("-", integer{}, read_operand());
  if (cursor_.accept("+")) return *apply_operator("+", integer{}, read_operand());
  const std::optional<integer> literal = literal_value(cursor_.peek(), int_kind_);
  if (!literal) cursor_.refuse_next("an integer constant");
  cursor_.take();
  return *literal;
}

}  // namespace clsoa::detail::source
