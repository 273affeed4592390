#include "translate/token_edits.hpp"

#include "source/errors.hpp"
#include "source/token_writer.hpp"

namespace clsoa::detail::translation {

void token_edits::replace(source::token_range range, std::string text) {
  require_within(source::rewritten_limit, bytes_ += text.size(), tokens_[range.first]);
  edits_.erase(edits_.lower_bound(range.first), edits_.lower_bound(range.end));
  edits_.emplace(range.first, edit{range.end, std::move(text)});
}

std::string token_edits::text(source::token_range range) const {
  std::string result;
  source::token previous;
  for_each(range, [&](const source::token& next, std::size_t) {
    if (!result.empty() && needs_space(previous, next)) result += ' ';
    result += next.text;
    previous = next;
  });
  return result;
}

}  // namespace clsoa::detail::translation
