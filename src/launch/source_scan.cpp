#include "launch/source_scan.hpp"

#include "runtime/build_options.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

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

/// `rest` follows `word`, as in `#pragma clang diagnostic ignored "-Weverything"` or its _Pragma.
bool begins_silencing_pragma(std::string_view word, std::string_view rest) {
  if (word != "diagnostic") return word == "system_header";
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  const auto has = [&](std::string_view part) { return line.find(part) != line.npos; };
  return (has("ignored") || has("warning")) &&
         (has("-Wincompatible-pointer-types") || has("-Weverything"));
}

}  // namespace

source_scan::source_scan(std::string_view source, std::string_view options) {
  preprocessor_options given = preprocessor_options_in(options);
  for (std::string& folder : given.folders) {
    std::erase(folder, '"');
    folders_.emplace_back(folder);
  }
  // Options such as -include and -isystem bring in files that are not followed.
  is_complete_ = std::ranges::none_of(option_words(options), [](const std::string& word) {
    return word.starts_with("-i") || word.starts_with("--i") || word.starts_with('@');
  });
  for (const std::string& definition : given.definitions) read_text(definition, ".");
  read_text(source, ".");
}

bool source_scan::may_synchronize() const {
  return !is_complete_ || std::ranges::any_of(words_, is_synchronizing_word);
}

void source_scan::read_text(std::string_view written, const fs::path& folder) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  const std::string whole = spliced(written);
  const std::string_view text = whole;
  // Pasting can spell any word. The others are digraphs and trigraphs for # and the backslash.
  for (const std::string_view sign : {"##", "%:", "?\?=", "?\?/"}) {
    if (text.find(sign) != text.npos) is_complete_ = false;
  }
  for (std::size_t end = 0, at = 0; (at = text.find_first_of(letters, end)) != text.npos;) {
    end = std::min(text.find_first_not_of(letters, at), text.size());
    const std::string_view word = text.substr(at, end - at);
    words_.emplace(word);
    if (begins_silencing_pragma(word, text.substr(end))) silences_const_error_ = true;
    if (word != "include" && word != "include_next" && word != "import") continue;

    // A comment may stand between the # and the word.
    std::string_view before = text.substr(0, at);
    before = before.substr(0, before.find_last_not_of(" \t") + 1);
    if (!before.ends_with('#') && !before.ends_with("*/")) continue;
    const std::size_t open = text.find_first_not_of(" \t", end);
    if (open == text.npos || (text[open] != '"' && text[open] != '<')) {
      is_complete_ = false;
      continue;
    }
    end = text.find_first_of(text[open] == '<' ? ">\n" : "\"\n", open + 1);
    read_header(text.substr(open + 1, end - open - 1), folder);
  }
}

// Drivers search folders in different orders, so every file of this name is read.
void source_scan::read_header(const fs::path& name, const fs::path& beside) {
  std::vector<fs::path> folders = folders_;
  folders.push_back(beside);
  bool is_found = false;
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    std::error_code failure;
    if (!fs::is_regular_file(path, failure)) continue;
    is_found = true;
    // A link's own includes are looked up beside the link.
    const fs::path parent = fs::canonical(path.parent_path(), failure);
    if (!files_.insert(parent / path.filename()).second) continue;
    std::ostringstream text;
    const std::ifstream file(path, std::ios::binary);
    text << file.rdbuf();
    if (failure || !file) is_complete_ = false;
    read_text(text.view(), parent);
  }
  if (!is_found) is_complete_ = false;
}

}  // namespace clsoa::detail
