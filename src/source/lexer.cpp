#include "source/lexer.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::source {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
bool is_line_break(char c) { return c == '\n' || c == '\r'; }

bool is_word_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) > 127;
}

template <class Predicate>
std::size_t length_while(std::string_view text, Predicate holds) {
  return std::ranges::find_if_not(text, holds) - text.begin();
}

std::size_t line_break_length(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return !text.empty() && is_line_break(text[0]) ? 1 : 0;
}

std::uint32_t count_line_breaks(std::string_view text) {
  std::uint32_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (line_break_length(text.substr(at)) == 1) ++count;
  }
  return count;
}

std::size_t number_length(std::string_view text) {
  constexpr std::string_view exponents = "eEpP";
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool is_sign = (c == '+' || c == '-') && exponents.find(text[end - 1]) != exponents.npos;
    if (!is_word_part(c) && c != '.' && !is_sign) break;
  }
  return end;
}

lexeme quotation(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && !is_line_break(text[end])) {
    const char c = text[end++];
    if (c == text[0]) {
      return {c == '"' ? token_kind::string : token_kind::character, text.substr(0, end)};
    }
    if (c == '\\') end += std::max<std::size_t>(1, line_break_length(text.substr(end)));
  }
  return {token_kind::unclosed, text.substr(0, end)};
}

lexeme punctuation(std::string_view text) {
  // A longer one comes before any that it begins with.
  static constexpr std::string_view compounds[]{
      "%:%:", "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
      "+=",   "-=",  "*=",  "/=",  "%=", "&=", "|=", "^=", "##", "<:", ":>", "<%", "%>", "%:"};
  constexpr std::string_view singles = "()[]{},;.=+-*/<>&|!~^%?:#";
  constexpr std::string_view never_compound = singles.substr(0, 8);
  if (never_compound.find(text[0]) == singles.npos) {
    for (const std::string_view each : compounds) {
      if (each[0] == text[0] && text.starts_with(each)) {
        return {token_kind::punctuator, text.substr(0, each.size())};
      }
    }
    if (singles.find(text[0]) == singles.npos) return {token_kind::other, text.substr(0, 1)};
  }
  return {token_kind::punctuator, text.substr(0, 1)};
}

std::string_view without_digraph(const lexeme& found) {
  static constexpr std::pair<std::string_view, std::string_view> digraphs[]{
      {"<:", "["}, {":>", "]"}, {"<%", "{"}, {"%>", "}"}, {"%:", "#"}, {"%:%:", "##"}};
  if (found.kind != token_kind::punctuator || found.text.size() == 1) return found.text;
  for (const auto& [digraph, usual] : digraphs) {
    if (found.text == digraph) return usual;
  }
  return found.text;
}

/// The character that `text` begins with, and the length of its spelling.
std::pair<char, std::size_t> first_character(std::string_view text) {
  constexpr std::string_view trigraphs = "=/'()!<>-";
  constexpr std::string_view meanings = "#\\^[]|{}~";
  if (text.size() < 3 || !text.starts_with("??")) return {text[0], 1};
  const std::size_t which = trigraphs.find(text[2]);
  if (which == trigraphs.npos) return {text[0], 1};
  return {meanings[which], 3};
}

struct joined_text {
  std::string text;
  std::vector<std::size_t> joins;  ///< The offsets at which a line break was removed.
};

joined_text join_lines(std::string_view written) {
  std::string_view rest = without_byte_order_mark(written);
  joined_text result;
  result.text.reserve(rest.size());
  while (true) {
    const std::size_t plain = length_while(rest, [](char c) { return c != '\\' && c != '?'; });
    result.text += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.empty()) return result;

    const auto [character, length] = first_character(rest);
    rest.remove_prefix(length);
    // Compilers forgive spaces between the backslash and the end of the line.
    const std::size_t spaces = length_while(rest, is_space);
    const std::size_t line_break = line_break_length(rest.substr(spaces));
    if (character == '\\' && line_break > 0) {
      result.joins.push_back(result.text.size());
      rest.remove_prefix(spaces + line_break);
    } else {
      result.text += character;
    }
  }
}

bool separates(token_kind kind) {
  return kind == token_kind::blank || kind == token_kind::line_break;
}

}  // namespace

lexeme first_lexeme(std::string_view text) {
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : '\0';
  const auto prefix = [&](token_kind kind, std::size_t length) {
    return lexeme{kind, text.substr(0, length)};
  };
  if (is_space(first)) return prefix(token_kind::blank, length_while(text, is_space));
  if (is_line_break(first)) return prefix(token_kind::line_break, line_break_length(text));
  if (is_digit(first) || (first == '.' && is_digit(second))) {
    return prefix(token_kind::number, number_length(text));
  }
  if (is_word_part(first)) return prefix(token_kind::identifier, length_while(text, is_word_part));
  if (first == '"' || first == '\'') return quotation(text);
  if (first == '/' && second == '/') {
    return prefix(token_kind::blank, std::ranges::find_if(text, is_line_break) - text.begin());
  }
  if (first == '/' && second == '*') {
    const std::size_t end = text.find("*/", 2);
    return end == text.npos ? lexeme{token_kind::unclosed, text}
                            : prefix(token_kind::blank, end + 2);
  }
  return punctuation(text);
}

std::vector<lexeme> lexemes_of(std::string_view text) {
  std::vector<lexeme> lexemes;
  while (!text.empty()) {
    const lexeme found = first_lexeme(text);
    text.remove_prefix(found.text.size());
    if (!separates(found.kind)) lexemes.push_back(found);
  }
  return lexemes;
}

std::vector<token> tokenize(std::string_view written, const std::string& file, text_store& texts) {
  token next{.text = {}, .file = &file, .line = 1, .starts_line = true};
  joined_text joined = join_lines(written);
  const std::string_view text = texts.keep(std::move(joined.text));
  auto join = joined.joins.begin();
  std::vector<token> tokens;
  // Typical code has a token for every four bytes.
  tokens.reserve(text.size() / 4);
  for (std::size_t at = 0; at < text.size();) {
    for (; join != joined.joins.end() && *join <= at; ++join) ++next.line;
    const lexeme found = first_lexeme(text.substr(at));
    at += found.text.size();
    if (separates(found.kind)) {
      if (!is_space(found.text[0])) next.line += count_line_breaks(found.text);
      next.follows_blank = true;
      next.starts_line = next.starts_line || found.kind == token_kind::line_break;
      continue;
    }
    next.kind = found.kind;
    next.text = without_digraph(found);
    tokens.push_back(next);
    next.follows_blank = next.starts_line = false;
  }
  return tokens;
}

std::span<const token> line_at(std::span<const token> tokens, std::size_t first) {
  const auto end = std::ranges::find_if(tokens.subspan(first + 1), &token::starts_line);
  return {tokens.begin() + static_cast<std::ptrdiff_t>(first), end};
}

std::string string_literal(std::string_view text) {
  std::string inside;
  for (const char c : text) {
    if (c == '\\' || c == '"') inside += '\\';
    inside += c;
  }
  return in_quotes(inside);
}

std::string unquoted(std::string_view literal) {
  std::string text;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] == '\\' && (literal[at + 1] == '\\' || literal[at + 1] == '"')) ++at;
    text += literal[at];
  }
  return text;
}

}  // namespace clsoa::detail::source
