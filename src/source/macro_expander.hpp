#pragma once

#include "source/errors.hpp"
#include "source/macro_table.hpp"
#include "source/token.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace clsoa::detail::source {

/// What all the expanders of one program share.
struct expansion_state {
  explicit expansion_state(text_store& store) : texts(store) {}

  /// Counts a token that is read from a file, or one that a macro copies, against the limits.
  void count_read(const token& read) { require_within(token_limit, total += weight(read), read); }
  void count_copied(const token& copied, const token& use) {
    require_within(expansion_limit, in_this_use += weight(copied), use);
    require_within(token_limit, total += weight(copied), use);
  }
  static std::size_t weight(const token& each) { return 1 + each.text.size() / 32; }

  text_store& texts;
  macro_table macros;
  std::size_t total = 0;
  std::size_t in_this_use = 0;
  std::size_t depth = 0;
  std::size_t counter = 0;  ///< The next value of __COUNTER__.
};

/// Tokens that have yet to be expanded.
class token_source {
 public:
  virtual ~token_source() = default;
  virtual std::optional<token> take() = 0;
  [[nodiscard]] virtual bool parenthesis_is_next() const = 0;
};

class token_list final : public token_source {
 public:
  explicit token_list(std::span<const token> tokens) : rest_(tokens) {}

  std::optional<token> take() override;
  [[nodiscard]] bool parenthesis_is_next() const override {
    return !rest_.empty() && rest_.front() == "(";
  }

 private:
  std::span<const token> rest_;
};

/// Gives the tokens of `input` with their macros replaced.
class macro_expander {
 public:
  macro_expander(expansion_state& state, token_source& input) : state_(state), input_(input) {}

  std::optional<token> take();
  std::optional<token> take_unexpanded();

 private:
  struct expansion {
    macro* of;
    std::vector<token> tokens;
    std::size_t next = 0;
  };

  void drop_finished();
  bool parenthesis_is_next();
  std::vector<std::vector<token>> take_arguments(const macro& called, const token& name);
  token with_builtin_replaced(token name);

  expansion_state& state_;
  token_source& input_;
  std::vector<expansion> expansions_;  ///< The innermost is last.
};

std::vector<token> expand_all(expansion_state& state, std::span<const token> tokens);

}  // namespace clsoa::detail::source
