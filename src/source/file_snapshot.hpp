#pragma once

#include "source/token.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clsoa::detail::source {

struct header_name {
  std::string name;
  bool is_angled = false;
};

/// The "name" or <name> that `operand` begins with; nothing if it begins with neither.
std::optional<header_name> header_name_in(std::span<const token> operand);

inline bool is_inclusion(std::string_view directive) {
  return directive == "include" || directive == "include_next" || directive == "import";
}

struct source_file {
  std::string path;              ///< Absolute, or else "<source>" or "<options>".
  std::filesystem::path folder;  ///< Where its own #include looks first.
  std::string text;              ///< Its bytes, as they were read.
  std::vector<token> tokens;
  std::vector<std::size_t> directives;  ///< The index of each # that begins a directive.
  /// The file that each #include means, by the number of its line.
  std::map<std::uint32_t, const source_file*> includes;
  std::string fault;  ///< Why it has no tokens, if it could not be read.
};

/// A program's text and every file that it may include, whatever its conditions say. Each file is
/// read once, so later edits change nothing. The snapshot must outlive all tokens taken from it.
class file_snapshot {
 public:
  /// The text's own includes are looked for in `folder`, then in the folders of -I, and last in
  /// the working directory. A file that is missing or unreadable is no error here.
  file_snapshot(std::string_view text, std::string_view options,
                const std::filesystem::path& folder = {});

  source_file& main_text() { return files_[0]; }
  [[nodiscard]] const source_file& main_text() const { return files_[0]; }
  /// The -D and -U options, as directives.
  source_file& option_text() { return files_[1]; }
  [[nodiscard]] const source_file& option_text() const { return files_[1]; }
  /// The main text, the option text, and then the headers.
  [[nodiscard]] const std::deque<source_file>& files() const noexcept { return files_; }

  /// Every file that a header's name may mean, with the one that a compiler takes first. This
  /// adds the files that a macro names, which only the preprocessor can find.
  std::span<source_file* const> find(const header_name& header, const source_file& includer);

  /// False if the compiler may read other files: one was not found or read, or a macro names one.
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

  /// Reads the headers again, to see whether the compiler would still find the same text.
  [[nodiscard]] bool is_current() const;

 private:
  void add(std::string path, std::filesystem::path folder, std::optional<std::string> text);
  source_file* header_at(const std::filesystem::path& path);
  std::span<source_file* const> search(const header_name& header, const source_file& includer);
  void follow_new_files();

  std::vector<std::filesystem::path> folders_;
  std::deque<source_file> files_;
  std::map<std::string, source_file*> headers_;
  std::map<std::pair<std::string, std::string>, std::vector<source_file*>> searches_;
  text_store texts_;
  std::size_t followed_ = 0;
  std::size_t bytes_ = 0;
  bool is_complete_ = true;
};

}  // namespace clsoa::detail::source
