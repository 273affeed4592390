#include "source/substitution.hpp"

#include "schema/text.hpp"
#include "source/lexer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace clsoa::detail::source {
namespace {

class substitution {
 public:
  substitution(expansion_state& state, const macro& used, const token& use,
               std::span<const std::vector<token>> arguments)
      : state_(state), used_(used), use_(use), arguments_(arguments), expanded_(arguments.size()) {
    result_.reserve(used.replacement.size());
  }

  std::vector<token> run() && {
    // What a chain of ## has produced so far begins here, and may be nothing.
    std::size_t chain = 0;
    for (std::size_t at = 0; at < used_.replacement.size(); ++at) {
      state_.count_copied(used_.replacement[at].text, use_);
      if (!is_paste(at)) {
        chain = result_.size();
        at = append_operand(at, is_paste(at + 1));
      } else if (pastes_comma_to_the_rest(at)) {
        // As an extension, the comma goes when nothing follows it.
        if (used_.parameter_count > 1 && written(used_.parameter_count - 1).empty())
          result_.pop_back();
        at = append_operand(at + 1, true);
      } else {
        const std::size_t right = result_.size();
        at = append_operand(at + 1, true);
        if (chain < right && right < result_.size()) paste_at(right);
      }
    }
    if (!result_.empty()) result_.front().follows_blank = use_.follows_blank;
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_paste(std::size_t at) const {
    return at < used_.replacement.size() && used_.replacement[at].text == "##";
  }

  [[nodiscard]] bool pastes_comma_to_the_rest(std::size_t at) const {
    return used_.is_variadic && used_.replacement[at - 1].text == "," &&
           used_.replacement[at + 1].parameter == used_.parameter_count - 1;
  }

  /// Returns the index of the operand's last part.
  std::size_t append_operand(std::size_t at, bool is_pasted) {
    const macro::part& part = used_.replacement[at];
    if (used_.is_function && part.text == "#") {
      append(stringified(part.text, written(*used_.replacement[at + 1].parameter)));
      return at + 1;
    }
    if (!part.parameter) {
      place(part.text);
      return at;
    }
    const std::size_t first = result_.size();
    const std::size_t index = *part.parameter;
    for (const token& each : is_pasted ? written(index) : expanded(index)) append(each);
    if (first < result_.size()) result_[first].follows_blank = part.text.follows_blank;
    return at;
  }

  [[nodiscard]] std::span<const token> written(std::size_t index) const {
    return index < arguments_.size() ? arguments_[index] : std::span<const token>{};
  }

  std::span<const token> expanded(std::size_t index) {
    if (index >= arguments_.size()) return {};
    if (!expanded_[index]) {
      const nesting_level level(state_.depth, macro_depth_limit, use_);
      expanded_[index] = expand_all(state_, arguments_[index]);
      for (token& each : *expanded_[index]) each.may_be_drivers |= each.is_identifier();
    }
    return *expanded_[index];
  }

  token stringified(token sign, std::span<const token> argument) {
    sign.kind = token_kind::string;
    sign.may_be_drivers = std::ranges::any_of(argument, &token::may_be_drivers);
    sign.text = state_.texts.keep(string_literal(spelling_of(argument)));
    return sign;
  }

  /// Makes one token of the one at `right` and the one before it.
  void paste_at(std::size_t right) {
    token& left = result_[right - 1];
    const std::string_view text = state_.texts.keep(concat(left.text, result_[right].text));
    const lexeme pasted = first_lexeme(text);
    if (pasted.text.size() != text.size() || pasted.kind == token_kind::blank ||
        pasted.kind == token_kind::unclosed) {
      refuse(use_, concat("## makes no token of ", shown(left), " and ", shown(result_[right])));
    }
    left.text = text;
    left.kind = pasted.kind;
    left.is_final = false;
    state_.count_copied(left, use_);
    result_.erase(result_.begin() + static_cast<std::ptrdiff_t>(right));
  }

  void append(const token& each) {
    state_.count_copied(each, use_);
    place(each);
  }

  void place(token each) {
    each.file = use_.file;
    each.line = use_.line;
    each.starts_line = false;
    result_.push_back(each);
  }

  expansion_state& state_;
  const macro& used_;
  const token& use_;
  std::span<const std::vector<token>> arguments_;
  std::vector<std::optional<std::vector<token>>> expanded_;
  std::vector<token> result_;
};

}  // namespace

std::vector<token> substitute(expansion_state& state, const macro& used, const token& use,
                              std::span<const std::vector<token>> arguments) {
  return substitution(state, used, use, arguments).run();
}

}  // namespace clsoa::detail::source
