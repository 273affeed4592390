#include "replay_source.hpp"

#include "profile/output_file.hpp"
#include "profile/source_files.hpp"
#include "source/build_options.hpp"

#include <algorithm>
#include <charconv>

namespace clsoa::profiler {
namespace {

std::string as_c_string(std::string_view text) {
  std::string result;
  for (const char c : text)
    result += c == '"' || c == '\\' ? concat('\\', c) : c == '\n' ? "?" : concat(c);
  return in_quotes(result);
}

std::string place_of(const std::string& folder, std::size_t file) {
  return concat(folder, '/', file, ".cl");
}

}  // namespace

std::string unpack(const captured_program& program, const std::string& folder) {
  const auto redirected = [&](const captured_file& file) {
    std::string text = file.path.empty() ? "" : concat("#line 1 ", as_c_string(file.path), '\n');
    std::size_t number = 0;
    for (const std::string_view line : lines_of(file.text)) {
      const auto include = std::ranges::find(file.includes, number++, &captured_include::line);
      if (include == file.includes.end()) {
        text += concat(line, '\n');
        continue;
      }
      // A comment that opens here may close on a later line.
      const std::string_view comment = line.substr(std::min(line.find("/*"), line.size()));
      text += concat("#include ", in_quotes(place_of(folder, include->file)), ' ', comment, '\n');
    }
    return text;
  };
  for (std::size_t file = 1; file < program.files.size(); ++file)
    output_file(place_of(folder, file)).write(redirected(program.files[file]));
  return redirected(program.files.front());
}

std::string in_users_terms(std::string log, const captured_program& program,
                           const std::string& folder) {
  for (std::size_t file = 1; file < program.files.size(); ++file) {
    const std::string place = place_of(folder, file) + ':';
    for (std::size_t at = log.find(place); at != std::string::npos; at = log.find(place, at + 1)) {
      std::size_t line = 1;
      const char* end = std::from_chars(&log[at + place.size()], log.data() + log.size(), line).ptr;
      // Oclgrind's log ignores the #line that comes first in each file.
      log.replace(at, end - &log[at], concat(program.files[file].path, ':', line - 1));
    }
  }
  return log;
}

std::string portable_options(std::string_view options) {
  std::vector<std::string> kept;
  bool is_operand = false;
  for (const std::string& word : source::option_words(options)) {
    const bool takes_operand =
        word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I");
    if (is_operand || takes_operand || word.starts_with("-cl-std=") ||
        word == "-cl-single-precision-constant")
      kept.push_back(word == "-cl-std=CL3.0" ? "-cl-std=CL2.0" : word);
    is_operand = !is_operand && takes_operand && word.size() == 2;
  }
  return join(kept, " ");
}

}  // namespace clsoa::profiler
