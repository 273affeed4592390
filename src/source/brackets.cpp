#include "source/brackets.hpp"

#include "source/errors.hpp"

#include <utility>

namespace clsoa::detail::source {

std::vector<std::uint32_t> match_brackets(std::span<const token> tokens) {
  std::vector<std::uint32_t> partners(tokens.size());
  std::vector<std::uint32_t> open;
  for (std::uint32_t at = 0; at < tokens.size(); ++at) {
    partners[at] = at;
    const token& next = tokens[at];
    if (next == "(" || next == "[" || next == "{") open.push_back(at);
    const char opening = next == ")" ? '(' : next == "]" ? '[' : next == "}" ? '{' : '\0';
    if (opening == '\0') continue;
    if (open.empty() || tokens[open.back()].text[0] != opening) {
      refuse(next, shown(next) + " closes nothing");
    }
    std::swap(partners[at], partners[open.back()]);
    open.pop_back();
  }
  if (!open.empty()) refuse(tokens[open.back()], shown(tokens[open.back()]) + " is never closed");
  return partners;
}

}  // namespace clsoa::detail::source
