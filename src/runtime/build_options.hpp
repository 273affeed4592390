#pragma once

// Reads the options that a program gives to clBuildProgram.

#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// Split at the blanks that are not within double quotes, which are kept.
std::vector<std::string> option_words(std::string_view options);

/// Whether they hold -w, which also turns off the warnings that a pragma has made errors.
bool suppresses_warnings(std::string_view options);

/// The options without -w, and without -Werror, which -w overrides.
std::string with_warnings(std::string_view options);

/// The operands as they were written, in order.
struct preprocessor_options {
  std::vector<std::string> folders;      ///< Of -I.
  std::vector<std::string> definitions;  ///< Of -D.
};

preprocessor_options preprocessor_options_in(std::string_view options);

}  // namespace clsoa::detail
