#pragma once

#include "source/token.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail::source {

/// Its text is a part of the text that was given, which tells its offset.
struct lexeme {
  token_kind kind{};
  std::string_view text;
};

/// The token, blank or line break that `text` begins with. `text` must not be empty. Digraphs,
/// trigraphs and backslashes at the ends of lines are left as they stand.
lexeme first_lexeme(std::string_view text);

/// All lexemes but blanks, comments and line breaks.
std::vector<lexeme> lexemes_of(std::string_view text);

/// The tokens of a file as a compiler sees them: without a byte-order mark, with continued lines
/// joined, and with digraphs and trigraphs replaced. `file` must outlive them.
std::vector<token> tokenize(std::string_view written, const std::string& file, text_store& texts);

/// The tokens from `first` to the end of its line.
std::span<const token> line_at(std::span<const token> tokens, std::size_t first);

inline bool starts_directive(const token& first) { return first.starts_line && first == "#"; }

/// A string literal that holds `text`.
std::string string_literal(std::string_view text);

/// The inverse of `string_literal`.
std::string unquoted(std::string_view literal);

}  // namespace clsoa::detail::source
