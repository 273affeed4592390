#pragma once

#include "source/token_writer.hpp"
#include "translate/body_rewriter.hpp"

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace clsoa::detail::translation {

/// Writes a program that holds a rewritten kernel, and of the other functions only those that the
/// kernel reaches.
class program_writer {
 public:
  /// The kernel is the last of the functions. Their edits may still change, but not what they call.
  program_writer(const program_index& program,
                 std::span<const rewritten_function* const> functions);

  [[nodiscard]] bool may_synchronize() const noexcept { return may_synchronize_; }

  /// `definitions` come before the program's own text.
  std::string write(std::string_view definitions) &&;

 private:
  void note_words(const token_edits& edits, source::token_range range);
  void write_function(const source::function& declared);
  void write_tokens(const token_edits& edits, source::token_range range);
  void write_up_to(std::size_t end);
  void leave_out(source::token_range range);
  void keep_from_expanding(std::string_view text, std::size_t at);

  const program_index& program_;
  const source::translation_unit& unit_;
  const token_edits unedited_;
  std::multimap<std::string_view, const rewritten_function*> rewritten_;
  const rewritten_function& kernel_;
  std::unordered_set<std::string> words_;
  std::vector<const source::function*> unvisited_;
  std::vector<source::token_range> unread_kernels_;
  bool may_synchronize_ = false;

  source::token_writer writer_;
  std::size_t written_ = 0;  ///< The tokens before this one have been written or left out.
};

}  // namespace clsoa::detail::translation
