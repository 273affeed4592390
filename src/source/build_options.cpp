#include "source/build_options.hpp"

#include "schema/text.hpp"
#include "source/lexer.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::source {
namespace {

/// Some drivers drop the quotes around a value and others keep them. A declaration can use the
/// value only without them, unless it names a header.
std::string macro_value(std::string_view written) {
  if (written.starts_with("\\\"")) return unquoted(in_quotes(written));
  if (written.size() < 2 || !written.starts_with('"') || !written.ends_with('"')) {
    return std::string(written);
  }
  const std::string_view extension = written.substr(std::min(written.rfind('.'), written.size()));
  const bool names_header =
      extension.starts_with(".h") || extension.starts_with(".c") || extension.starts_with(".i");
  return names_header ? std::string(written) : unquoted(written);
}

std::string define_directive(std::string_view operand) {
  const std::size_t equals = operand.find('=');
  // The comment keeps a backslash at the end of the value from joining the next line.
  return concat("#define ", operand.substr(0, equals), ' ',
                equals == operand.npos ? "1" : macro_value(operand.substr(equals + 1)), " /**/\n");
}

bool is_no_warnings(const std::string& word) { return word == "-w" || word == "--no-warnings"; }

}  // namespace

std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char c : options) {
    is_quoted = is_quoted != (c == '"');
    if (!is_quoted && (c == ' ' || c == '\t' || c == '\n' || c == '\r')) {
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
    const std::string flag = word->substr(0, 2);
    if (flag == "-i" || word->starts_with("--i") || flag[0] == '@') found.names_other_files = true;
    if (flag != "-D" && flag != "-U" && flag != "-I") continue;
    std::string operand = *word == flag && word + 1 != words.end() ? *++word : word->substr(2);
    if (flag == "-I") {
      std::erase(operand, '"');
      found.folders.push_back(std::move(operand));
    } else if (flag == "-D") {
      found.directives += define_directive(operand);
      found.macros.push_back(operand.substr(0, operand.find_first_of("=(")));
    } else {
      found.directives += concat("#undef ", operand, '\n');
    }
  }
  return found;
}

}  // namespace clsoa::detail::source
