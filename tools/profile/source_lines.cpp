#include "source_lines.hpp"

#include "launch/build_report.hpp"
#include "profile/source_files.hpp"

#include <charconv>
#include <filesystem>
#include <utility>

namespace clsoa::profiler {

source_lines::source_lines(const captured_program& program) {
  for (const captured_file& each : program.files)
    add(each.path.empty() ? std::string(source_label) : each.path, each.text);
}

void source_lines::add(std::string name, std::string_view text) {
  std::size_t number = 1;
  for (const std::string_view line : lines_of(text)) {
    const std::string_view rest = directive(line, "line").value_or("");
    if (std::from_chars(rest.data(), rest.data() + rest.size(), number).ec != std::errc()) {
      files_[name][number++] = line;
      continue;
    }
    if (const std::size_t quote = rest.find('"'); quote != std::string_view::npos) {
      name = rest.substr(quote + 1, rest.find('"', quote + 1) - quote - 1);
      // What came before was the prelude.
      if (name == source_label && number == 1) files_[name].clear();
    }
  }
}

std::string source_lines::file_of(const access_site& site) const {
  if (site.file.empty()) return std::string(source_label);
  if (files_.contains(site.file)) return site.file;
  // Clang moves into the folder whatever a path shares with the working one.
  std::string whole = std::filesystem::path(site.folder) / site.file;
  if (files_.contains(whole)) return whole;
  std::error_code missing;
  const std::string resolved = std::filesystem::canonical(whole, missing);
  return missing ? site.file : resolved;
}

const source_lines::numbered_lines& source_lines::lines(const std::string& file) const {
  static const numbered_lines none;
  const auto found = files_.find(file);
  return found != files_.end() ? found->second : none;
}

}  // namespace clsoa::profiler
