#pragma once

#include "schema/text.hpp"
#include "source/errors.hpp"
#include "source/token.hpp"

#include <cstddef>
#include <span>
#include <string_view>

namespace clsoa::detail::source {

/// A position in a list of tokens. Beyond the end there are empty tokens.
class token_cursor {
 public:
  /// Errors at the end of the list are reported at `last`.
  token_cursor(std::span<const token> tokens, const token& last)
      : tokens_(tokens), end_{.text = {}, .file = last.file, .line = last.line} {}

  const token& operator[](std::size_t at) const { return at < tokens_.size() ? tokens_[at] : end_; }
  [[nodiscard]] const token& peek(std::size_t ahead = 0) const { return (*this)[at_ + ahead]; }
  [[nodiscard]] bool at_end() const noexcept { return at_ >= tokens_.size(); }
  [[nodiscard]] std::size_t position() const noexcept { return at_; }
  void move_to(std::size_t position) noexcept { at_ = position; }

  const token& take() { return (*this)[at_++]; }

  bool accept(std::string_view text) {
    if (peek() != text) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) refuse_next(in_quotes(text));
  }

  const token& take_identifier() {
    if (!peek().is_identifier()) refuse_next("a name");
    return take();
  }

  [[noreturn]] void refuse_next(std::string_view expected) const {
    refuse(peek(), concat("expected ", expected, ", found ", shown(peek())));
  }

  /// Whatever recurses holds one of these, so that no input can overflow the stack.
  [[nodiscard]] nesting_level descend() { return {depth_, nesting_limit, peek()}; }

 private:
  std::span<const token> tokens_;
  token end_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace clsoa::detail::source
