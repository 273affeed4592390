#pragma once

#include "source/token.hpp"

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clsoa::detail::source {

struct macro {
  struct part {
    token text;
    std::optional<std::size_t> parameter;  ///< Its index, if the token names a parameter.
  };

  std::vector<part> replacement;
  std::size_t parameter_count = 0;
  bool is_function = false;
  bool is_variadic = false;  ///< The last parameter takes all remaining arguments.
  bool is_expanding = false;
};

/// The macros that the source and its options define. A macro outlives its #undef, since that
/// may stand among the macro's own arguments.
class macro_table {
 public:
  /// `line` is what follows `directive`, which is the word "define".
  void define(const token& directive, std::span<const token> line);
  void undefine(std::string_view name) { current_[name] = nullptr; }

  /// As #pragma push_macro and pop_macro.
  void push(std::string_view name);
  void pop(std::string_view name);

  [[nodiscard]] macro* find(std::string_view name) const {
    const auto found = current_.find(name);
    return found != current_.end() ? found->second : nullptr;
  }

  /// False if the source has neither defined nor undefined the name, so that the driver decides.
  [[nodiscard]] bool decides(std::string_view name) const { return current_.contains(name); }

 private:
  std::deque<macro> macros_;
  std::unordered_map<std::string_view, macro*> current_;
  std::unordered_map<std::string_view, std::vector<std::optional<macro*>>> pushed_;
};

}  // namespace clsoa::detail::source
