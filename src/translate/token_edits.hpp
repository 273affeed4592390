#pragma once

#include "source/token.hpp"

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>

namespace clsoa::detail::translation {

/// Replacements for ranges of a program's tokens.
class token_edits {
 public:
  explicit token_edits(std::span<const source::token> tokens) : tokens_(tokens) {}

  /// This overrides the edits within the range. Throws source::read_error past a limit.
  void replace(source::token_range range, std::string text);
  void replace(std::size_t at, std::string text) { replace({at, at + 1}, std::move(text)); }

  /// The range as it reads after the edits, on one line.
  [[nodiscard]] std::string text(source::token_range range) const;

  /// Calls `visit(token, index)` for each token of the edited range. A replacement is one token of
  /// the kind `other`, which lies where the first token that it replaces did.
  template <class Visit>
  void for_each(source::token_range range, Visit visit) const {
    auto next = edits_.lower_bound(range.first);
    for (std::size_t at = range.first; at < range.end;) {
      if (next == edits_.end() || next->first != at) {
        visit(tokens_[at], at);
        ++at;
        continue;
      }
      source::token made = tokens_[at];
      made.text = next->second.text;
      made.kind = source::token_kind::other;
      if (!made.text.empty()) visit(made, at);
      at = (next++)->second.end;
    }
  }

 private:
  struct edit {
    std::size_t end = 0;
    std::string text;
  };

  std::span<const source::token> tokens_;
  std::map<std::size_t, edit> edits_;
  std::size_t bytes_ = 0;
};

}  // namespace clsoa::detail::translation
