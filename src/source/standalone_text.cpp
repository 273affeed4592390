#include "source/standalone_text.hpp"

#include "schema/text.hpp"
#include "source/lexer.hpp"

#include <set>
#include <utility>

namespace clsoa::detail::source {
namespace {

/// Tokens that a macro brought together might read as one.
bool needs_space(const token& left, const token& right) {
  const auto stands_alone = [](const token& each) {
    return each.text.size() == 1 && each.text.find_first_of("()[]{},;") == 0;
  };
  const bool were_adjacent = left.text.data() + left.text.size() == right.text.data();
  return right.follows_blank || !(were_adjacent || stands_alone(left) || stands_alone(right));
}

class token_writer {
 public:
  void write_directive(std::string_view directive) {
    text_ += concat(previous_ != nullptr ? "\n" : "", directive, '\n');
    previous_ = nullptr;
  }

  void write(const token& next) {
    constexpr std::uint32_t most_line_breaks = 8;
    if (previous_ == nullptr || previous_->file != next.file ||
        next.line - previous_->line > most_line_breaks) {
      write_directive(concat("#line ", next.line, ' ', string_literal(*next.file)));
    } else if (next.line != previous_->line) {
      text_.append(next.line - previous_->line, '\n');
    } else if (needs_space(*previous_, next)) {
      text_ += ' ';
    }
    text_ += next.text;
    previous_ = &next;
  }

  std::string finish() && { return std::move(text_) + '\n'; }

 private:
  std::string text_;
  const token* previous_ = nullptr;
};

}  // namespace

std::string standalone_text(const preprocessed_source& program) {
  token_writer writer;
  std::set<std::string_view> undefined;
  auto pending = program.pragmas.begin();
  for (std::size_t at = 0;; ++at) {
    for (; pending != program.pragmas.end() && pending->position == at; ++pending) {
      writer.write_directive("#pragma " + spelling_of(pending->words));
    }
    if (at == program.tokens.size()) return std::move(writer).finish();
    // A name that has been through the source's own macros must not be expanded again.
    const token& next = program.tokens[at];
    const auto own = program.macros.find(next.text);
    if (own != program.macros.end() && own->second <= at && undefined.insert(next.text).second) {
      writer.write_directive(concat("#undef ", next.text));
    }
    writer.write(next);
  }
}

}  // namespace clsoa::detail::source
