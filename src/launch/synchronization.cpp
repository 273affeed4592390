#include "launch/synchronization.hpp"

#include "runtime/build_options.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace clsoa::detail {
namespace {

namespace fs = std::filesystem;

bool is_synchronizing_word(std::string_view word) {
  constexpr std::string_view parts[]{"barrier", "fence", "atomic", "Atomic", "volatile", "__asm"};
  constexpr std::string_view prefixes[]{"atom_",      "work_group_",   "sub_group_",
                                        "intel_sub_", "wait_group_",   "__sync",
                                        "__nvvm",     "__builtin_amd", "__spirv"};
  return word == "asm" ||
         std::ranges::any_of(parts, [&](auto each) { return word.find(each) != word.npos; }) ||
         std::ranges::any_of(prefixes, [&](auto each) { return word.starts_with(each); });
}

/// Joins the lines that end in a backslash, which may split a word.
std::string spliced(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t next = text[at] == '\\' ? text.find_first_not_of(" \t", at + 1) : text.npos;
    if (next != text.npos && (text[next] == '\r' || text[next] == '\n')) {
      at = next + (text.substr(next).starts_with("\r\n") ? 1 : 0);
    } else {
      result += text[at];
    }
  }
  return result;
}

class synchronization_search {
 public:
  explicit synchronization_search(std::string_view options) {
    for (std::string& folder : preprocessor_options_in(options).folders) {
      std::erase(folder, '"');
      folders_.emplace_back(folder);
    }
  }

  bool in_text(std::string_view written, const fs::path& folder) {
    constexpr std::string_view letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const std::string whole = spliced(written);
    const std::string_view text = whole;
    // Pasting can spell any word. The others are digraphs and trigraphs for # and the backslash.
    for (const std::string_view sign : {"##", "%:", "?\?=", "?\?/"}) {
      if (text.find(sign) != text.npos) return true;
    }
    for (std::size_t end = 0, at = 0; (at = text.find_first_of(letters, end)) != text.npos;) {
      end = text.find_first_not_of(letters, at);
      const std::string_view word = text.substr(at, end - at);
      if (is_synchronizing_word(word)) return true;
      if (word != "include" && word != "include_next" && word != "import") continue;

      // A comment may stand between the # and the word.
      const std::string_view before = text.substr(0, text.find_last_not_of(" \t", at - 1) + 1);
      if (!before.ends_with('#') && !before.ends_with("*/")) continue;
      const std::size_t open = text.find_first_not_of(" \t", end);
      if (open == text.npos || (text[open] != '"' && text[open] != '<')) return true;
      end = text.find(text[open] == '<' ? '>' : '"', open + 1);
      if (in_header(text.substr(open + 1, end - open - 1), folder)) return true;
    }
    return false;
  }

 private:
  /// Drivers search folders in different orders, so every file of this name is read.
  bool in_header(const fs::path& name, const fs::path& beside) {
    std::vector<fs::path> folders = folders_;
    folders.push_back(beside);
    bool is_found = false;
    for (const fs::path& folder : folders) {
      const fs::path path = folder / name;
      std::error_code missing;
      if (!fs::is_regular_file(path, missing)) continue;
      is_found = true;
      // A link's own includes are looked up beside the link.
      const fs::path parent = fs::canonical(path.parent_path(), missing);
      if (!seen_.insert(parent / path.filename()).second) continue;
      std::ostringstream text;
      const std::ifstream file(path, std::ios::binary);
      text << file.rdbuf();
      if (missing || !file || in_text(text.view(), parent)) return true;
    }
    return !is_found;
  }

  std::vector<fs::path> folders_{"."};
  std::set<fs::path> seen_;
};

}  // namespace

bool may_synchronize(std::string_view source, std::string_view options) {
  synchronization_search search(options);
  const auto is_doubtful = [](const std::string& word) {
    // Options such as -include and -isystem bring in files that the search does not follow.
    return word.starts_with("-i") || word.starts_with("--i") || word.starts_with('@');
  };
  const auto has_word = [&](const std::string& text) { return search.in_text(text, "."); };
  return std::ranges::any_of(option_words(options), is_doubtful) ||
         std::ranges::any_of(preprocessor_options_in(options).definitions, has_word) ||
         search.in_text(source, ".");
}

}  // namespace clsoa::detail
