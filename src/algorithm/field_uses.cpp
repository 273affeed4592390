#include "algorithm/field_uses.hpp"

#include "schema/text.hpp"
#include "source/file_snapshot.hpp"
#include "source/lexer.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

namespace clsoa::detail::algorithm {
namespace {

constexpr auto modifiers = std::to_array<std::string_view>(
    {"<<=", ">>=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "="});

constexpr auto work_item_queries =
    std::to_array<std::string_view>({"get_global_id", "get_global_size", "get_local_id",
                                     "get_local_size", "get_group_id", "get_num_groups"});

bool is_among(std::span<const std::string_view> list, std::string_view token) {
  return std::ranges::find(list, token) != list.end();
}

bool is_beyond_ascii(char c) { return static_cast<unsigned char>(c) > 127; }

bool is_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || is_beyond_ascii(c);
}

/// The tokens of a text, without its comments. Beyond either end there are empty ones.
class token_list {
 public:
  explicit token_list(std::string_view text) : text_(text) {
    for (const auto& [kind, token] : source::lexemes_of(text)) {
      if (kind == source::token_kind::unclosed) {
        refuse(token.substr(0, token[0] == '/' ? 2 : 1), "is never closed");
      }
      tokens_.push_back(token);
    }
    match_brackets();
  }

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  std::string_view operator[](std::size_t at) const { return at < size() ? tokens_[at] : ""; }
  /// The bracket that opens or closes this one.
  [[nodiscard]] std::size_t partner(std::size_t bracket) const { return partners_[bracket]; }
  [[nodiscard]] std::size_t after_brackets(std::size_t open) const { return partner(open) + 1; }

 private:
  [[noreturn]] void refuse(std::string_view token, std::string_view fault) const {
    const std::string_view before = text_.substr(0, token.data() - text_.data());
    throw error(concat("the ", token, " at line ", std::ranges::count(before, '\n') + 1,
                       ", column ", before.size() - before.rfind('\n'), " of ", in_quotes(text_),
                       ' ', fault));
  }

  void match_brackets() {
    constexpr std::string_view opening = "([{";
    constexpr std::string_view closing = ")]}";
    partners_.resize(size());
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < size(); ++at) {
      if (opening.find(tokens_[at]) != std::string_view::npos) open.push_back(at);
      const std::size_t kind = closing.find(tokens_[at]);
      if (kind == std::string_view::npos) continue;
      if (open.empty() || tokens_[open.back()][0] != opening[kind]) {
        refuse(tokens_[at], "closes nothing");
      }
      partners_[open.back()] = at;
      partners_[at] = open.back();
      open.pop_back();
    }
    if (!open.empty()) refuse(tokens_[open.back()], "is never closed");
  }

  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::vector<std::size_t> partners_;
};

bool starts_directive(std::string_view token) { return token == "#" || token == "%:"; }

/// The preprocessor and the compiler's own keywords can hide a use, or make a write of it.
bool is_opaque(std::string_view token, std::string_view next) {
  constexpr auto words = std::to_array<std::string_view>(
      {"#", "##", "%:", "%:%:", "<:", "<%", "\\", "asm", "_Generic"});
  return is_among(words, token) || token.starts_with("__") || (token == "?" && next == "?");
}

/// Some compilers take a no-break space and its kin for blanks, so such a word may hold an `r`.
bool may_hold_blank(std::string_view token) {
  return is_word(token[0]) && std::ranges::any_of(token, is_beyond_ascii);
}

std::size_t prefix_of(const token_list& tokens, std::size_t first) {
  std::size_t before = first - 1;
  while (tokens[before] == "(") --before;
  return before;
}

/// Whether the parenthesis that opens here begins as a type does: a name, and no operator but *.
bool may_be_cast(const token_list& tokens, std::size_t open) {
  const char first = tokens[open + 1][0];
  if (!is_word(first) || std::isdigit(static_cast<unsigned char>(first)) != 0) return false;
  const char second = tokens[open + 2][0];
  return is_word(second) || std::string_view("*()[{").find(second) != std::string_view::npos;
}

bool is_pointed_to(const token_list& tokens, std::size_t first) {
  const std::size_t prefix = prefix_of(tokens, first);
  if (tokens[prefix] != "&") return false;
  const std::string_view left = tokens[prefix - 1];
  if (left == ")") return may_be_cast(tokens, tokens.partner(prefix - 1));
  return left.empty() || !(is_word(left[0]) || left == "]");
}

/// Whether the tokens from `first` up to `end`, which name a value, are modified.
bool is_modified(const token_list& tokens, std::size_t first, std::size_t end) {
  const std::string_view prefix = tokens[prefix_of(tokens, first)];
  if (prefix == "++" || prefix == "--") return true;
  while (tokens[end] == ")" || tokens[end] == "." || tokens[end] == "[") {
    end = tokens[end] == "[" ? tokens.after_brackets(end) : end + (tokens[end] == "." ? 2 : 1);
  }
  return is_among(modifiers, tokens[end]);
}

struct mention {
  const node* member = nullptr;
  bool may_write = true;
};

/// Follows the members and subscripts after the `r` at `first`.
mention follow_mention(const node& record, const token_list& tokens, std::size_t first) {
  const node* reached = &record;
  const node* array = nullptr;  // The innermost that it lies within.
  std::size_t next = first + 1;
  while (reached->kind == shape_kind::record) {
    const auto member = std::ranges::find(reached->members, tokens[next + 1], &node::name);
    if (tokens[next] != "." || member == reached->members.end()) break;
    reached = &*member;
    next += 2;
    for (std::size_t depth = 0; depth < reached->dimensions.size(); ++depth) {
      array = reached;
      if (tokens[next] != "[") return {array};  // It may become a pointer.
      next = tokens.after_brackets(next);
    }
  }
  // A pointer to a lone member is used to reach its neighbours, as in (&r.low)[side].
  if (is_pointed_to(tokens, first)) return {array != nullptr ? array : &record};
  return {reached, reached->kind == shape_kind::record || is_modified(tokens, first, next)};
}

/// A query is refused even without its parentheses, since a macro may supply them.
bool names_work_item_call(const token_list& tokens, std::size_t at) {
  const std::string_view token = tokens[at];
  const auto possible_blank = std::find_if(token.rbegin(), token.rend(), is_beyond_ascii);
  const std::string_view name(possible_blank.base(), token.end());
  return is_among(work_item_queries, name) || (name == "barrier" && tokens[at + 1] == "(");
}

token_list checked_tokens(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw error("the expression holds a NUL byte");
  token_list tokens(without_byte_order_mark(text));
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (names_work_item_call(tokens, at)) {
      throw error(concat(in_quotes(text), " calls ", tokens[at],
                         ", but one work-item serves many records; the record's index is i"));
    }
    // The built text is kept, so it would miss an edit to the file.
    if (starts_directive(tokens[at]) && source::is_inclusion(tokens[at + 1])) {
      throw error(concat(in_quotes(text),
                         " includes a file, which an expression cannot; pass values through arg, "
                         "or write a kernel"));
    }
  }
  return tokens;
}

}  // namespace

void check_expression(std::string_view text) { checked_tokens(text); }

std::vector<field_use> find_field_uses(const schema& record, std::string_view text) {
  std::vector<field_use> uses(record.fields.size());
  const auto note = [&](mention found) {
    for (std::size_t index = 0; index < uses.size(); ++index) {
      const field& leaf = record.fields[index];
      const bool within = found.member == &record.root ||
                          std::ranges::find(leaf.route, found.member) != leaf.route.end();
      if (within && !leaf.hidden) uses[index] = {true, uses[index].may_write || found.may_write};
    }
  };
  const token_list tokens = checked_tokens(text);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (is_opaque(tokens[at], tokens[at + 1])) note({&record.root});
    if (tokens[at - 1] == "." || tokens[at - 1] == "->") continue;
    if (may_hold_blank(tokens[at])) note({&record.root});
    if (tokens[at] == "r") note(follow_mention(record.root, tokens, at));
  }
  return uses;
}

std::vector<const field*> named_fields(const schema& record, std::string_view text) {
  const std::vector<field_use> uses = find_field_uses(record, text);
  std::vector<const field*> named;
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (uses[index].named) named.push_back(&record.fields[index]);
  }
  return named;
}

}  // namespace clsoa::detail::algorithm
