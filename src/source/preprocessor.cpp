#include "source/preprocessor.hpp"

#include "source/condition.hpp"
#include "source/lexer.hpp"
#include "source/token_cursor.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace clsoa::detail::source {
namespace {

/// Carries out directives, and gives the tokens between them to the macro expander.
class preprocessor final : public token_source {
 public:
  preprocessor(file_snapshot& files, driver_macros& driver) : driver_(driver), files_(files) {
    files_.enter(files.main_text());
    files_.enter(files.option_text());
    result_.tokens.reserve(files.main_text().tokens.size());
  }

  preprocessed_source run() && {
    macro_expander expander(state_, *this);
    while (const std::optional<token> next = expander.take()) {
      if (*next == "_Pragma") {
        run_pragma_operator(*next, expander);
      } else {
        result_.tokens.push_back(*next);
      }
    }
    return std::move(result_);
  }

 private:
  struct conditional {
    token directive;
    std::size_t file_depth;
    bool is_active;
    bool is_settled;  ///< True once no later branch can be taken.
  };

  std::optional<token> take() override {
    while (files_.depth() > 0) {
      if (!is_active()) files_.skip_to_directive();
      if (files_.rest().empty()) {
        if (in_conditional()) refuse(conditionals_.back().directive, "this #if has no #endif");
        files_.leave();
      } else if (starts_directive(files_.rest().front())) {
        run_directive();
      } else {
        return take_counted();
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool parenthesis_is_next() const override {
    return files_.depth() > 0 && !files_.rest().empty() && files_.rest().front() == "(";
  }

  token take_counted() {
    const token next = files_.take();
    state_.count_read(next);
    return next;
  }

  [[nodiscard]] bool is_active() const {
    return conditionals_.empty() || conditionals_.back().is_active;
  }

  [[nodiscard]] bool in_conditional() const {
    return !conditionals_.empty() && conditionals_.back().file_depth == files_.depth();
  }

  /// Whether the file begins with `#ifndef NAME` and `#define NAME`, with no value.
  [[nodiscard]] bool at_include_guard() const {
    const token_cursor ahead(files_.rest(), {});
    return files_.at_start_of_file() && ahead[1] == "ifndef" && ahead[2].is_identifier() &&
           starts_directive(ahead[3]) && ahead[4] == "define" && ahead[5] == ahead[2].text &&
           ahead[6].starts_line;
  }

  void run_directive() {
    // Nearly every header has a guard, and asking the driver about it would cost a build.
    if (at_include_guard()) {
      driver_.answers.try_emplace(whether_defined(files_.rest()[2].text), integer{0, scalar::i64});
    }
    std::vector<token> whole(line_at(files_.rest(), 0).size());
    std::ranges::generate(whole, [&] { return take_counted(); });
    if (whole.size() == 1) return;
    const token& name = whole[1];
    const std::span<const token> line = std::span(whole).subspan(2);
    if (run_conditional(name, line) || !is_active()) return;

    if (name == "define" || name == "undef") {
      const std::string_view macro_name = token_cursor(line, name).take_identifier().text;
      result_.macros.try_emplace(macro_name, result_.tokens.size());
      name == "define" ? state_.macros.define(name, line) : state_.macros.undefine(macro_name);
    } else if (is_inclusion(name.text)) {
      run_include(name, line);
    } else if (name == "line" || name.kind == token_kind::number) {
      run_line(name, name == "line" ? line : std::span(whole).subspan(1));
    } else if (name == "pragma") {
      run_pragma(line);
    } else if (name == "error") {
      refuse(name, concat("#error ", spelling_of(line)));
    } else if (name != "warning" && name != "ident") {
      refuse(name, concat(shown(name), " is not a directive"));
    }
  }

  /// Returns false for any other directive.
  bool run_conditional(const token& name, std::span<const token> line) {
    const bool opens = name == "if" || name == "ifdef" || name == "ifndef";
    const bool continues = name == "elif" || name == "elifdef" || name == "elifndef";
    if (opens) {
      require_within(conditional_depth_limit, conditionals_.size() + 1, name);
      conditionals_.push_back({name, files_.depth(), false, !is_active()});
    } else if (!continues && name != "else" && name != "endif") {
      return false;
    }
    if (!in_conditional()) refuse(name, concat("this #", name.text, " has no #if"));
    if (name == "endif") {
      conditionals_.pop_back();
      return true;
    }
    conditional& open = conditionals_.back();
    open.is_active = !open.is_settled &&
                     (name == "else" || condition_holds({state_, driver_, files_}, name, line));
    open.is_settled = open.is_settled || open.is_active;
    return true;
  }

  void run_include(const token& name, std::span<const token> line) {
    std::optional<header_name> header = header_name_in(line);
    if (!header) header = header_name_in(expand_all(state_, line));
    if (!header) refuse(name, "expected the name of a file");
    files_.include(*header, name);
  }

  void run_line(const token& name, std::span<const token> line) {
    const std::vector<token> operands = expand_all(state_, line);
    token_cursor cursor(operands, name);
    const std::string_view digits = cursor.peek().text;
    std::uint32_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc{}) {
      cursor.refuse_next("a line number");
    }
    const bool has_file = cursor[1].kind == token_kind::string;
    require_within(file_name_limit, cursor[1].text.size(), name);
    files_.renumber(number, has_file ? &result_.texts.keep(unquoted(cursor[1].text)) : nullptr);
  }

  void run_pragma_operator(const token& name, macro_expander& expander) {
    const token open = expander.take().value_or(token{});
    const token text = expander.take().value_or(token{});
    const token close = expander.take().value_or(token{});
    if (open != "(" || text.kind != token_kind::string || close != ")") {
      refuse(name, "_Pragma needs a string in parentheses");
    }
    std::vector<token> words = tokenize(unquoted(text.text), *name.file, result_.texts);
    for (token& word : words) {
      word.line = name.line;
      state_.count_read(word);
    }
    run_pragma(words);
  }

  void run_pragma(std::span<const token> words) {
    if (words.empty()) return;
    const token_cursor ahead(words, {});
    const token& first = words.front();
    if (first == "once") {
      if (files_.depth() > 0) files_.include_only_once();
    } else if (first == "push_macro" || first == "pop_macro") {
      const std::string_view name = result_.texts.keep(unquoted(ahead[2].text));
      first == "push_macro" ? state_.macros.push(name) : state_.macros.pop(name);
    } else {
      // Compilers expand macros only in the pragmas that take numbers.
      const bool takes_numbers = first == "pack" || first == "unroll" || ahead[1] == "loop";
      std::vector<token> kept(words.begin(), takes_numbers ? words.begin() + 1 : words.end());
      for (const token& each : expand_all(state_, words.subspan(kept.size()))) kept.push_back(each);
      result_.pragmas.push_back({result_.tokens.size(), std::move(kept)});
    }
  }

  driver_macros& driver_;
  preprocessed_source result_;
  expansion_state state_{result_.texts};
  file_stack files_;
  std::vector<conditional> conditionals_;
};

}  // namespace

preprocessed_source preprocess(file_snapshot& files, driver_macros& driver) {
  return preprocessor(files, driver).run();
}

}  // namespace clsoa::detail::source
