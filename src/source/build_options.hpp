#pragma once

// Reads the options that a program gives to clBuildProgram.

#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail::source {

/// Split at the blanks that are not within double quotes, which are kept.
std::vector<std::string> option_words(std::string_view options);

/// Whether they hold -w, which also turns off the warnings that a pragma has made errors.
bool suppresses_warnings(std::string_view options);

/// The options without -w, and without -Werror, which -w overrides.
std::string with_warnings(std::string_view options);

struct preprocessor_options {
  std::vector<std::string> folders;  ///< Of -I, without quotes.
  std::string directives;            ///< A #define for each -D, and an #undef for each -U.
  std::vector<std::string> macros;   ///< The names that -D defines.
  /// True for options such as -include and -isystem, whose files are not followed.
  bool names_other_files = false;
};

preprocessor_options preprocessor_options_in(std::string_view options);

}  // namespace clsoa::detail::source
