#include "source/errors.hpp"

#include "schema/text.hpp"

namespace clsoa::detail::source {

std::string diagnostic::text() const { return concat(file, ':', line, ": ", reason); }

void refuse(const token& where, std::string reason) {
  throw read_error({*where.file, where.line, std::move(reason)});
}

std::string beyond(const limit& bound) {
  return concat("the source exceeds the limit of ", bound.most, ' ', bound.what);
}

std::string shown(const token& found) {
  constexpr std::size_t longest = 64;
  if (found.text.empty()) return "nothing";
  return in_quotes(concat(found.text.substr(0, longest), found.text.size() > longest ? "..." : ""));
}

}  // namespace clsoa::detail::source
