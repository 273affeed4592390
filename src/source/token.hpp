#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace clsoa::detail::source {

enum class token_kind : std::uint8_t {
  identifier,  ///< Keywords too.
  number,
  character,
  string,
  punctuator,
  unclosed,  ///< A quote or a comment that does not end.
  other,
  blank,  ///< Spaces or a comment. Only `first_lexeme` gives this kind and the next.
  line_break,
};

/// Its text and its file's name are held by a `text_store`.
struct token {
  std::string_view text;
  /// The file and line follow #line. What a macro produces is placed where the macro is used.
  const std::string* file = nullptr;
  std::uint32_t line = 0;
  token_kind kind = token_kind::other;
  bool follows_blank = false;
  bool starts_line = false;
  /// True for a macro's name that was met within its own expansion, which C never expands again.
  bool is_final = false;
  /// True for a name in a macro's expanded argument, where the driver may have replaced it as a
  /// macro of its own, and for a string that # made of such a name.
  bool may_be_drivers = false;

  [[nodiscard]] bool is_identifier() const noexcept { return kind == token_kind::identifier; }
  bool operator==(std::string_view spelling) const noexcept { return text == spelling; }
};

/// The indices from `first` up to `end`, in a list of tokens.
struct token_range {
  std::size_t first = 0;
  std::size_t end = 0;

  [[nodiscard]] bool empty() const noexcept { return first == end; }
};

/// Keeps strings at addresses that stay the same, even when the store is moved.
class text_store {
 public:
  text_store() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates
  text_store(text_store&&) = default;
  text_store& operator=(text_store&&) = default;

  const std::string& keep(std::string text) { return texts_.emplace_back(std::move(text)); }

 private:
  std::deque<std::string> texts_;
};

/// The tokens on one line, with a space wherever the source had a blank.
std::string spelling_of(std::span<const token> tokens);

}  // namespace clsoa::detail::source
