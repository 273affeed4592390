#pragma once

#include "source/file_snapshot.hpp"
#include "source/token.hpp"

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace clsoa::detail::source {

/// The files that the preprocessor is within, and its position in each.
class file_stack {
 public:
  explicit file_stack(file_snapshot& files) : files_(files) {}

  void enter(source_file& file);
  /// `directive` is the word "include", "include_next" or "import".
  void include(const header_name& header, const token& directive);
  void leave() { open_.pop_back(); }

  /// Null if there is no such file. `user` is the directive or the operator that names it.
  source_file* find(const header_name& header, const token& user);

  [[nodiscard]] std::size_t depth() const noexcept { return open_.size(); }
  /// The rest of the innermost file, as it was written.
  [[nodiscard]] std::span<const token> rest() const {
    return std::span(open_.back().file->tokens).subspan(open_.back().next);
  }
  /// Takes the first token of `rest()`, placed as #line asks.
  token take();
  void skip_to_directive();

  [[nodiscard]] bool at_start_of_file() const { return open_.back().next == 0; }
  void include_only_once() { included_once_.insert(open_.back().file); }
  /// Gives the next line this number and, unless `name` is null, the file this name.
  void renumber(std::uint32_t line, const std::string* name);

 private:
  struct open_file {
    source_file* file;
    const std::string* name;
    std::size_t next = 0;
    std::uint32_t line_shift = 0;
  };

  file_snapshot& files_;
  std::vector<open_file> open_;
  std::set<const source_file*> included_once_;
  std::size_t searches_ = 0;
};

}  // namespace clsoa::detail::source
