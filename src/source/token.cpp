#include "source/token.hpp"

namespace clsoa::detail::source {

std::string spelling_of(std::span<const token> tokens) {
  std::string text;
  for (const token& each : tokens) {
    if (each.follows_blank && !text.empty()) text += ' ';
    text += each.text;
  }
  return text;
}

}  // namespace clsoa::detail::source
