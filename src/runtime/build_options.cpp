#include "runtime/build_options.hpp"

#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

bool is_no_warnings(const std::string& word) { return word == "-w" || word == "--no-warnings"; }

}  // namespace

std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char c : options) {
    quoted = quoted != (c == '"');
    if (!quoted && (c == ' ' || c == '\t' || c == '\n')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

bool suppresses_warnings(std::string_view options) {
  return std::ranges::any_of(option_words(options), is_no_warnings);
}

std::string with_warnings(std::string_view options) {
  std::vector<std::string> words = option_words(options);
  std::erase_if(words, is_no_warnings);
  std::erase(words, "-Werror");
  return join(words, " ");
}

preprocessor_options preprocessor_options_in(std::string_view options) {
  preprocessor_options found;
  const std::vector<std::string> words = option_words(options);
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_folder = word->starts_with("-I");
    if (!is_folder && !word->starts_with("-D")) continue;
    std::vector<std::string>& operands = is_folder ? found.folders : found.definitions;
    operands.push_back(word->size() == 2 && word + 1 != words.end() ? *++word : word->substr(2));
  }
  return found;
}

}  // namespace clsoa::detail
