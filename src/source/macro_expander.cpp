#include "source/macro_expander.hpp"

#include "schema/text.hpp"
#include "source/lexer.hpp"
#include "source/substitution.hpp"

#include <utility>

namespace clsoa::detail::source {

std::optional<token> token_list::take() {
  if (rest_.empty()) return std::nullopt;
  return std::exchange(rest_, rest_.subspan(1)).front();
}

std::optional<token> macro_expander::take() {
  while (true) {
    std::optional<token> next = take_unexpanded();
    if (!next || !next->is_identifier() || next->is_final) return next;
    macro* const named = state_.macros.find(next->text);
    if (named == nullptr) return with_builtin_replaced(*next);
    if (expansions_.empty() && state_.depth == 0) state_.in_this_use = 0;
    if (named->is_function && !parenthesis_is_next()) return next;

    std::vector<std::vector<token>> arguments;
    if (named->is_function) arguments = take_arguments(*named, *next);
    expansions_.push_back({named, substitute(state_, *named, *next, arguments)});
    named->is_expanding = true;
  }
}

std::optional<token> macro_expander::take_unexpanded() {
  drop_finished();
  if (expansions_.empty()) return input_.take();
  expansion& innermost = expansions_.back();
  token next = innermost.tokens[innermost.next++];
  const macro* const named = next.is_identifier() ? state_.macros.find(next.text) : nullptr;
  if (named != nullptr && named->is_expanding) next.is_final = true;
  return next;
}

void macro_expander::drop_finished() {
  while (!expansions_.empty() && expansions_.back().next == expansions_.back().tokens.size()) {
    expansions_.back().of->is_expanding = false;
    expansions_.pop_back();
  }
}

bool macro_expander::parenthesis_is_next() {
  drop_finished();
  if (expansions_.empty()) return input_.parenthesis_is_next();
  return expansions_.back().tokens[expansions_.back().next] == "(";
}

std::vector<std::vector<token>> macro_expander::take_arguments(const macro& called,
                                                               const token& name) {
  take_unexpanded();
  std::vector<std::vector<token>> arguments(1);
  for (std::size_t depth = 0;;) {
    const std::optional<token> next = take_unexpanded();
    if (!next) refuse(name, concat("the arguments of ", shown(name), " are never closed"));
    state_.count_copied(*next, name);
    if (*next == "(") ++depth;
    if (*next == ")" && depth-- == 0) break;
    const bool takes_the_rest = called.is_variadic && arguments.size() == called.parameter_count;
    if (*next == "," && depth == 0 && !takes_the_rest) {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(*next);
    }
  }
  if (called.parameter_count == 0 && arguments.size() == 1 && arguments[0].empty()) return {};
  const bool omits_the_rest = called.is_variadic && arguments.size() + 1 == called.parameter_count;
  if (arguments.size() != called.parameter_count && !omits_the_rest) {
    refuse(name, concat(shown(name), " takes ", called.parameter_count, " arguments, not ",
                        arguments.size()));
  }
  return arguments;
}

token macro_expander::with_builtin_replaced(token name) {
  if (name == "__FILE__") {
    name.kind = token_kind::string;
    name.may_be_drivers = false;
    name.text = state_.texts.keep(string_literal(*name.file));
    state_.count_read(name);
  } else if (name == "__LINE__" || name == "__COUNTER__") {
    name.kind = token_kind::number;
    name.text = state_.texts.keep(concat(name == "__LINE__" ? name.line : state_.counter++));
  }
  return name;
}

std::vector<token> expand_all(expansion_state& state, std::span<const token> tokens) {
  if (tokens.empty()) return {};
  token_list input(tokens);
  macro_expander expander(state, input);
  std::vector<token> result;
  result.reserve(tokens.size());
  while (const std::optional<token> next = expander.take()) result.push_back(*next);
  return result;
}

}  // namespace clsoa::detail::source
