#include "source/condition.hpp"

#include "source/constant_reader.hpp"
#include "source/lexer.hpp"

#include <utility>
#include <vector>

namespace clsoa::detail::source {
namespace {

bool is_defined(const condition_context& context, std::string_view name) {
  const macro_table& macros = context.state.macros;
  if (macros.decides(name)) return macros.find(name) != nullptr;
  return context.driver.ask(whether_defined(name)).bits != 0;
}

bool tests_header(const token& name) {
  return name == "__has_include" || name == "__has_include_next";
}

/// Expands all but the operands of `defined`, and header names that are written out.
std::vector<token> expand_condition(expansion_state& state, std::span<const token> line) {
  token_list input(line);
  macro_expander expander(state, input);
  std::vector<token> result;
  const auto keep = [&](const std::optional<token>& next) {
    if (next) result.push_back(*next);
    return next.has_value();
  };
  while (keep(expander.take())) {
    const std::size_t size = result.size();
    if (result.back() == "defined") {
      if (keep(expander.take_unexpanded()) && result.back() == "(") {
        keep(expander.take_unexpanded());
      }
    } else if (result.back() == "<" && size >= 3 && tests_header(result[size - 3])) {
      while (keep(expander.take_unexpanded()) && result.back() != ">") continue;
    }
  }
  return result;
}

class condition_reader final : public constant_reader {
 public:
  condition_reader(const condition_context& context, token_cursor& cursor)
      : constant_reader(cursor, scalar::i64), context_(context), cursor_(cursor) {}

 private:
  std::optional<integer> read_special_operand() override {
    if (!cursor_.peek().is_identifier()) return std::nullopt;
    const token& name = cursor_.take();
    if (name == "defined") return integer{read_defined(), scalar::i64};
    if (tests_header(name)) return integer{read_has_include(name), scalar::i64};
    if (name == "true" || name == "false") return integer{name == "true", scalar::i64};
    std::string question(name.text);
    if (cursor_.peek() == "(") question += concat('(', spelling_of(take_argument()), ')');
    if (!is_evaluated() || context_.state.macros.decides(name.text)) return integer{0, scalar::i64};
    return context_.driver.ask(question);
  }

  bool read_defined() {
    const bool has_parentheses = cursor_.accept("(");
    const token& name = cursor_.take_identifier();
    if (has_parentheses) cursor_.expect(")");
    return is_evaluated() && is_defined(context_, name.text);
  }

  bool read_has_include(const token& name) {
    const std::optional<header_name> header = header_name_in(take_argument());
    if (!header) refuse(name, "expected the name of a file");
    return context_.files.find(*header, name) != nullptr;
  }

  std::vector<token> take_argument() {
    cursor_.expect("(");
    std::vector<token> argument;
    for (std::size_t depth = 0; depth > 0 || !cursor_.accept(")");) {
      if (cursor_.at_end()) cursor_.expect(")");
      argument.push_back(cursor_.take());
      if (argument.back() == "(") ++depth;
      if (argument.back() == ")") --depth;
    }
    return argument;
  }

  const condition_context& context_;
  token_cursor& cursor_;
};

/// Calls `visit(name, question)` for each name in the condition, if `line` is one.
template <class Visit>
void visit_questions(std::span<const token> line, Visit visit) {
  const token_cursor words(line, line[0]);
  const std::string_view directive = words[1].text;
  if (!directive.starts_with("if") && !directive.starts_with("elif")) return;
  for (std::size_t at = 2; at < line.size(); ++at) {
    const token& name = line[at];
    if (!name.is_identifier() || name == "defined" || words[at + 1] == "(") continue;
    // A macro that is only tested for may well have no integer value.
    const bool is_tested_for =
        directive.ends_with("def") || line[at - 1] == "defined" || line[at - 2] == "defined";
    visit(name.text, is_tested_for ? whether_defined(name.text) : std::string(name.text));
  }
}

}  // namespace

bool condition_holds(const condition_context& context, const token& directive,
                     std::span<const token> line) {
  if (directive.text.ends_with("def")) {
    const bool defined = is_defined(context, token_cursor(line, directive).take_identifier().text);
    return defined != directive.text.ends_with("ndef");
  }
  const std::vector<token> tokens = expand_condition(context.state, line);
  token_cursor cursor(tokens, directive);
  const integer value = condition_reader(context, cursor).read();
  if (!cursor.at_end()) cursor.refuse_next("the end of the condition");
  return value.bits != 0;
}

std::set<std::string> possible_questions(const file_snapshot& files) {
  std::set<std::string_view> from_options;
  for (const std::size_t hash : files.option_text().directives) {
    const std::span<const token> line = line_at(files.option_text().tokens, hash);
    if (line.size() > 2) from_options.insert(line[2].text);
  }
  std::set<std::string> questions;
  for (const source_file& file : files.files()) {
    for (const std::size_t hash : file.directives) {
      visit_questions(line_at(file.tokens, hash), [&](std::string_view name, std::string question) {
        if (!from_options.contains(name)) questions.insert(std::move(question));
      });
    }
  }
  return questions;
}

}  // namespace clsoa::detail::source
