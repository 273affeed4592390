#include "translate/index_ranges.hpp"

#include "source/integer.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>

namespace clsoa::detail::translation {
namespace {

using source::expression;
using source::expression_kind;
using maybe_range = std::optional<index_range>;

/// Arithmetic on values up to this is the same in every type to which C may convert them.
constexpr std::uint64_t largest_index = std::numeric_limits<std::int32_t>::max();

maybe_range between(std::uint64_t least, std::uint64_t most) {
  if (least > most || most > largest_index) return std::nullopt;
  return index_range{least, most};
}

bool holds(const source::qualified_type& type, std::uint64_t value) {
  return type->is_integer() && type->value.kind != scalar::boolean &&
         source::integer{value, scalar::u64}.fits(type->value.kind);
}

/// Other types may depend on tags and enumerators, whose scopes are not followed.
bool is_built_in(const source::qualified_type& type) {
  return type->kind == source::type_kind::value && type.spelling == type->name;
}

maybe_range stored_in(const source::qualified_type& type, maybe_range value) {
  return value && holds(type, value->most) ? value : std::nullopt;
}

maybe_range combined(std::string_view sign, index_range a, index_range b) {
  using wide = std::uint64_t;
  if (sign == "+") return between(wide{a.least} + b.least, wide{a.most} + b.most);
  if (sign == "*") return between(wide{a.least} * b.least, wide{a.most} * b.most);
  if (sign == "-" && a.least >= b.most) return between(a.least - b.most, a.most - b.least);
  if (sign == "/" && b.least > 0) return between(a.least / b.most, a.most / b.least);
  if (sign == "%" && b.least > 0) return between(0, std::min(a.most, b.most - 1));
  if (sign == "&") return between(0, std::min(a.most, b.most));
  if (b.most >= 32) return std::nullopt;
  if (sign == "<<") return between(wide{a.least} << b.least, wide{a.most} << b.most);
  if (sign == ">>") return between(a.least >> b.most, a.most >> b.least);
  return std::nullopt;
}

class range_finder {
 public:
  range_finder(const source::function_body& body, std::span<const source::token> tokens)
      : body_(body), tokens_(tokens), variables_(body.variables.size()) {
    for (std::uint32_t index = 0; index < body.expressions.size(); ++index) note_change(index);
  }

  std::vector<maybe_range> find() && {
    auto loop = body_.loops.begin();
    for (std::uint32_t index = 0; index < body_.expressions.size(); ++index) {
      ranges_.push_back(evaluate(index));
      if (loop != body_.loops.end() && loop->step == index) begin(*loop++);
    }
    return std::move(ranges_);
  }

 private:
  struct variable_facts {
    std::vector<std::uint32_t> changes;  ///< The expressions that give it a value, in order.
    bool escapes = false;                ///< It may also change through its address.
    maybe_range range;
    std::uint32_t range_ends = 0;  ///< The first expression for which `range` does not hold.
  };

  [[nodiscard]] std::string_view sign(const expression& at) const { return tokens_[at.sign].text; }

  void note_change(std::uint32_t index) {
    const expression& at = body_.expressions[index];
    if (at.kind == expression_kind::initialization) {
      return variables_[at.variable].changes.push_back(index);
    }
    const bool is_unary = at.kind == expression_kind::prefix || at.kind == expression_kind::postfix;
    const bool changes = at.kind == expression_kind::assignment ||
                         (is_unary && (sign(at) == "++" || sign(at) == "--"));
    // Unlike a function, a compiler's built-in may give its operand itself.
    const bool escapes = at.kind == expression_kind::unread || (is_unary && sign(at) == "&") ||
                         (at.kind == expression_kind::call && sign(at).starts_with("__builtin"));
    for (const std::uint32_t operand : at.operands) {
      const std::uint32_t variable = body_.variable_at(operand);
      if (variable == source::no_index) continue;
      variable_facts& facts = variables_[variable];
      facts.escapes = facts.escapes || escapes;
      if (changes && operand == at.operands[0]) facts.changes.push_back(index);
    }
  }

  maybe_range evaluate(std::uint32_t index) {
    const expression& at = body_.expressions[index];
    switch (at.kind) {
      case expression_kind::literal: {
        const auto value = source::literal_value(tokens_[at.sign], scalar::i32);
        return value ? between(value->bits, value->bits) : std::nullopt;
      }
      case expression_kind::variable: {
        const variable_facts& facts = variables_[at.variable];
        return index < facts.range_ends && !facts.escapes ? facts.range : std::nullopt;
      }
      case expression_kind::initialization: {
        variable_facts& facts = variables_[at.variable];
        facts.range = stored_in(body_.variables[at.variable].type, ranges_[at.operands[0]]);
        facts.range_ends = facts.changes.size() == 1 ? source::no_index : 0;
        return std::nullopt;
      }
      case expression_kind::parentheses:
        return ranges_[at.operands[0]];
      case expression_kind::cast:
        return stored_in(at.type, ranges_[at.operands[0]]);
      case expression_kind::size_of:
        if (!at.operands.empty() || !is_built_in(at.type)) return std::nullopt;
        return between(at.type->size, at.type->size);
      case expression_kind::binary:
        return binary(at);
      default:
        return std::nullopt;
    }
  }

  [[nodiscard]] maybe_range binary(const expression& at) const {
    const maybe_range& left = ranges_[at.operands[0]];
    const maybe_range& right = ranges_[at.operands[1]];
    const bool bounds_any_value =
        sign(at) == "&" || (sign(at) == "%" && is_unsigned(at.operands[0]));
    if (bounds_any_value ? !left && !right : !left || !right) return std::nullopt;
    constexpr index_range any{0, largest_index};
    const index_range a = left.value_or(any);
    const index_range b = right.value_or(any);
    maybe_range result = combined(sign(at), a, b);
    if (result) result->is_loose = a.is_loose || b.is_loose || sign(at) == "&" || sign(at) == "%";
    return result;
  }

  [[nodiscard]] bool is_unsigned(std::uint32_t operand) const {
    const expression& at = body_.expressions[body_.without_parentheses(operand)];
    if (at.kind != expression_kind::variable && at.kind != expression_kind::cast) return false;
    const source::qualified_type& type =
        at.kind == expression_kind::cast ? at.type : body_.variables[at.variable].type;
    return type->is_integer() && !source::is_signed(type->value.kind);
  }

  /// Gives the counter its range within the body, if only the loop's head changes it.
  void begin(const source::for_loop& loop) {
    const expression& test = body_.expressions[loop.test];
    if (loop.has_label || test.kind != expression_kind::binary) return;
    const std::uint32_t counter = body_.variable_at(test.operands[0]);
    if (counter == source::no_index) return;
    variable_facts& facts = variables_[counter];
    const auto first = std::ranges::lower_bound(facts.changes, loop.first);
    const auto end = std::ranges::lower_bound(facts.changes, loop.end);
    if (end - first != 2 || first[0] > loop.test || first[1] != loop.step) return;
    // A block within the head could make the counter's start conditional.
    const auto head = std::span(body_.expressions).subspan(loop.first, loop.step - loop.first);
    if (std::ranges::count(head, expression_kind::list, &expression::kind) > 0) return;
    facts.range = counted(body_.variables[counter].type, start_of(body_.expressions[first[0]]),
                          test, body_.expressions[loop.step]);
    facts.range_ends = loop.end;
  }

  /// An assignment within a larger expression might not happen.
  [[nodiscard]] maybe_range start_of(const expression& change) const {
    const bool is_statement = change.kind == expression_kind::initialization ||
                              (sign(change) == "=" &&
                               body_.expressions[change.parent].kind == expression_kind::discarded);
    return is_statement ? ranges_[change.operands.back()] : std::nullopt;
  }

  /// The last step must not wrap around, or the loop would go on.
  [[nodiscard]] maybe_range counted(const source::qualified_type& type, maybe_range start,
                                    const expression& test, const expression& step) const {
    const maybe_range& limit = ranges_[test.operands[1]];
    if (!stored_in(type, start) || !start || !limit) return std::nullopt;
    if (sign(step) == "--") {
      if (sign(test) == ">") return between(limit->least + 1, start->most);
      // Beside an unsigned limit, even a signed counter would never be found to be below zero.
      const bool ends = limit->least > 0 ||
                        (source::is_signed(type->value.kind) && spelled(test.operands[1], "0"));
      return sign(test) == ">=" && ends ? between(limit->least, start->most) : std::nullopt;
    }
    maybe_range stride = between(1, 1);
    if (sign(step) != "++") stride = sign(step) == "+=" ? ranges_[step.operands[1]] : std::nullopt;
    if (!stride || (sign(test) != "<" && sign(test) != "<=")) return std::nullopt;
    maybe_range values = between(start->least, sign(test) == "<" ? limit->most - 1 : limit->most);
    if (!values || !holds(type, std::uint64_t{values->most} + stride->most)) return std::nullopt;
    if (start->least == start->most && stride->least == stride->most && stride->most > 0) {
      values->most -= (values->most - values->least) % stride->most;
    }
    return values;
  }

  [[nodiscard]] bool spelled(std::uint32_t operand, std::string_view literal) const {
    const expression& at = body_.expressions[operand];
    return at.kind == expression_kind::literal && sign(at) == literal;
  }

  const source::function_body& body_;
  std::span<const source::token> tokens_;
  std::vector<variable_facts> variables_;
  std::vector<maybe_range> ranges_;
};

}  // namespace

std::vector<std::optional<index_range>> find_index_ranges(const source::function_body& body,
                                                          std::span<const source::token> tokens) {
  return range_finder(body, tokens).find();
}

}  // namespace clsoa::detail::translation
