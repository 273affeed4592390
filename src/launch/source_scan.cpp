#include "launch/source_scan.hpp"

#include "source/file_snapshot.hpp"
#include "source/keywords.hpp"
#include "source/lexer.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

/// `line` begins at `pragma` or `_Pragma`.
bool is_silencing_pragma(std::span<const source::token> line) {
  const std::string text = source::spelling_of(line);
  const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
  return has("system_header") || ((has("ignored") || has("warning")) &&
                                  (has("-Wincompatible-pointer-types") || has("-Weverything")));
}

/// A declarator or an operand would go on with a name, a number or a bracket.
bool ends_pointer_type(const source::token& next, const source::token& star) {
  return next == ")" || next == "const" || next.line != star.line;
}

}  // namespace

source_scan::source_scan(std::string_view text, std::string_view options) {
  const source::file_snapshot files(text, options);
  is_complete_ = files.is_complete();
  for (const source::source_file& file : files.files()) add(file.tokens);
}

void source_scan::add(std::span<const source::token> tokens) {
  constexpr std::size_t longest_pragma = 8;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const source::token& each = tokens[at];
    if (each == "##") is_complete_ = false;
    if (each == "*" && at + 1 < tokens.size() && ends_pointer_type(tokens[at + 1], each))
      has_pointer_type_ = true;
    if (each.is_identifier() && !mentions(each.text)) words_.emplace(each.text);
    if (each != "pragma" && each != "_Pragma" && each != "diagnostic") continue;
    const auto near = tokens.subspan(at, std::min(longest_pragma, tokens.size() - at));
    if (is_silencing_pragma(source::line_at(near, 0))) silences_const_error_ = true;
  }
}

bool source_scan::may_cast_pointers() const {
  return !is_complete_ || has_pointer_type_ || mentions("typedef");
}

bool source_scan::may_synchronize() const {
  return !is_complete_ || std::ranges::any_of(words_, source::is_synchronizing_word);
}

}  // namespace clsoa::detail
