#include "source/token_writer.hpp"

#include "schema/text.hpp"
#include "source/lexer.hpp"

#include <cstdint>
#include <limits>
#include <utility>

namespace clsoa::detail::source {

bool needs_space(const token& left, const token& right) {
  constexpr std::string_view brackets = "()[]{},;";
  const bool were_adjacent = left.text.data() + left.text.size() == right.text.data();
  return right.follows_blank ||
         !(were_adjacent || brackets.find(left.text.back()) != brackets.npos ||
           brackets.find(right.text.front()) != brackets.npos);
}

void token_writer::write(const token& next, std::size_t indent) {
  constexpr std::uint32_t most_line_breaks = 8;
  if (previous_.file != next.file || next.line < previous_.line ||
      next.line - previous_.line > most_line_breaks) {
    write_lines(concat("#line ", next.line, ' ', string_literal(*next.file)));
    text_.append(indent, ' ');
  } else if (next.line != previous_.line) {
    text_.append(next.line - previous_.line, '\n').append(indent, ' ');
  } else if (needs_space(previous_, next)) {
    text_ += ' ';
  }
  text_ += next.text;
  previous_ = next;
  if (next.text.find('\n') != next.text.npos)
    previous_.line = std::numeric_limits<std::uint32_t>::max();
}

void token_writer::write(const pragma& directive) {
  write_lines("#pragma " + spelling_of(directive.words));
}

void token_writer::write_lines(std::string_view lines) {
  text_ += concat(previous_.file != nullptr ? "\n" : "", lines, '\n');
  previous_ = {};
}

void token_writer::keep_from_expanding(std::string_view name, std::size_t at) {
  const auto own = program_.macros.find(name);
  if (own != program_.macros.end() && own->second <= at && undefined_.insert(own->first).second) {
    write_lines(concat("#undef ", name));
  }
}

std::string token_writer::finish() && { return std::move(text_) + '\n'; }

}  // namespace clsoa::detail::source
