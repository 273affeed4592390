#pragma once

#include "source/preprocessor.hpp"

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace clsoa::detail::source {

/// Whether two tokens need a space between them. Those that a macro brought together might
/// otherwise read as one.
bool needs_space(const token& left, const token& right);

/// Writes a program's tokens as text in which each keeps its file and line.
class token_writer {
 public:
  explicit token_writer(const preprocessed_source& program) : program_(program) {}

  /// A token that begins a line is indented by `indent` spaces. Its text may hold line breaks.
  void write(const token& next, std::size_t indent = 0);
  void write(const pragma& directive);
  /// Writes text that has no place in the source, on lines of its own.
  void write_lines(std::string_view lines);

  /// A name that has been through the source's own macros must not be expanded again. This writes
  /// an #undef before the first use of a name that is the source's at the program's token `at`.
  void keep_from_expanding(std::string_view name, std::size_t at);

  std::string finish() &&;

 private:
  const preprocessed_source& program_;
  std::string text_;
  token previous_{};  ///< It has no file at the start of a line.
  std::set<std::string_view> undefined_;
};

}  // namespace clsoa::detail::source
