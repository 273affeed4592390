#include "translate/program_writer.hpp"

#include "schema/text.hpp"
#include "source/keywords.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace clsoa::detail::translation {
namespace {

template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  const auto is_letter = [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '_' || each == '$' || each > 127;
  };
  for (auto end = text.begin(); end != text.end();) {
    const auto first = std::find_if(end, text.end(), is_letter);
    end = std::find_if_not(first, text.end(), is_letter);
    if (first != end) visit(std::string_view(first, end));
  }
}

/// The pragmas that stand before the tokens of a range.
std::span<const source::pragma> pragmas_in(const source::translation_unit& unit,
                                           source::token_range range) {
  const auto from = [&](std::size_t position) {
    return std::ranges::lower_bound(unit.text.pragmas, position, {}, &source::pragma::position);
  };
  return {from(range.first), from(range.end)};
}

/// The others, such as `unroll` and `FP_CONTRACT`, end with their statement or block.
bool outlasts_function(const source::pragma& directive) {
  const auto& words = directive.words;
  return words.front() == "pack" || (words.size() > 1 && words[1] == "EXTENSION");
}

}  // namespace

program_writer::program_writer(const program_index& program,
                               std::span<const rewritten_function* const> functions)
    : program_(program),
      unit_(program.unit()),
      unedited_(unit_.text.tokens),
      kernel_(*functions.back()),
      writer_(unit_.text) {
  for (const rewritten_function* const each : functions) {
    rewritten_.emplace(each->defined->name, each);
    note_words(each->edits, each->defined->body);
  }
  // What could not be read may be a function that the kernel calls.
  for (const source::skipped_declaration& each : unit_.skipped) {
    const auto tokens =
        std::span(unit_.text.tokens).first(each.tokens.end).subspan(each.tokens.first);
    if (std::ranges::count(tokens, source::keyword::kernel, source::keyword_of) > 0) {
      unread_kernels_.push_back(each.tokens);
    } else {
      note_words(unedited_, each.tokens);
    }
  }
  std::ranges::reverse(unread_kernels_);
  while (!unvisited_.empty()) {
    const source::function* const next = unvisited_.back();
    unvisited_.pop_back();
    note_words(unedited_, next->body);
  }
}

void program_writer::note_words(const token_edits& edits, source::token_range range) {
  edits.for_each(range, [&](const source::token& each, std::size_t) {
    if (!each.is_identifier() && each.kind != source::token_kind::other) return;
    for_each_word(each.text, [&](std::string_view word) {
      if (word == kernel_.defined->name || !words_.insert(std::string(word)).second) return;
      may_synchronize_ = may_synchronize_ || source::is_synchronizing_word(word);
      const auto defined = program_.definitions(word);
      unvisited_.insert(unvisited_.end(), defined.begin(), defined.end());
    });
  });
}

std::string program_writer::write(std::string_view definitions) && {
  keep_from_expanding(definitions, 0);
  writer_.write_lines(definitions);
  for (const source::function& each : unit_.functions) write_function(each);
  write_up_to(unit_.text.tokens.size());
  return std::move(writer_).finish();
}

void program_writer::write_function(const source::function& declared) {
  const bool is_prototype = declared.body.empty();
  // One of several prototypes in a declaration stays as it is.
  const auto is_shared = [&] {
    return program_.token(declared.head.end) != ";" ||
           (&declared != unit_.functions.data() &&
            (&declared - 1)->head.first == declared.head.first);
  };
  if (is_prototype && is_shared()) return;
  const source::token_range whole{declared.head.first, declared.body.end + is_prototype};
  write_up_to(whole.first);
  for (const source::pragma& each : pragmas_in(unit_, {whole.first, whole.first + 1})) {
    writer_.write(each);
  }

  const bool is_called = words_.contains(std::string(declared.name));
  if (is_called) write_tokens(unedited_, whole);
  const auto [first, end] = rewritten_.equal_range(declared.name);
  for (auto each = first; each != end; ++each) {
    const rewritten_function& copy = *each->second;
    if (copy.defined == &declared) {
      write_tokens(copy.edits, whole);
    } else if (is_prototype && &copy != &kernel_) {
      write_tokens(copy.edits, copy.defined->head);
      writer_.write_lines(";");
    }
  }
  if (!is_called && first == end) leave_out(whole);
  written_ = whole.end;
}

/// A pragma before the first token is left to the caller, since a function may be written twice.
void program_writer::write_tokens(const token_edits& edits, source::token_range range) {
  auto pragmas = pragmas_in(unit_, {range.first + 1, range.end});
  std::size_t braces = 0;
  bool continues_statement = false;
  edits.for_each(range, [&](const source::token& next, std::size_t at) {
    for (; !pragmas.empty() && pragmas.front().position <= at; pragmas = pragmas.subspan(1)) {
      // One that stood within a replaced expression has lost its statement.
      if (pragmas.front().position == at) writer_.write(pragmas.front());
    }
    if (next.is_identifier()) writer_.keep_from_expanding(next.text, at);
    if (next.kind == source::token_kind::other) keep_from_expanding(next.text, at);
    constexpr std::size_t deepest = 20;
    if (next == "}" && braces > 0) --braces;
    const bool is_brace = next == "}" || next.text.starts_with('{');
    writer_.write(next, 2 * std::min(braces, deepest) + (continues_statement && !is_brace ? 4 : 0));
    if (next.text.starts_with('{')) ++braces;
    continues_statement = !is_brace && next != ";" && next != ":";
  });
}

void program_writer::write_up_to(std::size_t end) {
  while (written_ < end) {
    const bool meets_kernel = !unread_kernels_.empty() && unread_kernels_.back().first < end;
    const std::size_t stop = meets_kernel ? unread_kernels_.back().first : end;
    for (const source::pragma& each : pragmas_in(unit_, {written_, written_ + 1}))
      writer_.write(each);
    if (written_ < stop) write_tokens(unedited_, {written_, stop});
    if (meets_kernel) leave_out({stop - (written_ < stop), unread_kernels_.back().end});
    written_ = meets_kernel ? unread_kernels_.back().end : end;
    if (meets_kernel) unread_kernels_.pop_back();
  }
}

/// As for `write_tokens`, a pragma before the first token is left to the caller.
void program_writer::leave_out(source::token_range range) {
  for (const source::pragma& each : pragmas_in(unit_, {range.first + 1, range.end})) {
    if (outlasts_function(each)) writer_.write(each);
  }
}

void program_writer::keep_from_expanding(std::string_view text, std::size_t at) {
  for_each_word(text, [&](std::string_view word) { writer_.keep_from_expanding(word, at); });
}

}  // namespace clsoa::detail::translation
