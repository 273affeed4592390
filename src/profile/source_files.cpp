#include "profile/source_files.hpp"

#include "schema/text.hpp"
#include "source/translation_unit.hpp"
#include "system/files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <system_error>
#include <utility>

namespace clsoa::detail {
namespace {

namespace fs = std::filesystem;

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return lines;
}

std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
  line = after_blanks(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = after_blanks(line.substr(1));
  if (!line.starts_with(name)) return std::nullopt;
  return after_blanks(line.substr(name.size()));
}

std::optional<std::string> read_text(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path_named(path), ignored)) return std::nullopt;
  const std::ifstream file(path_named(path), std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

captured_program gather_sources(const std::string& text, const std::string& options) {
  source::file_snapshot snapshot(text, options);
  // Only a reading finds the headers that macros name.
  source::driver_macros unknown;
  if (!snapshot.is_complete()) source::read_translation_unit(snapshot, unknown);

  std::vector<const source::source_file*> files;
  std::map<const source::source_file*, std::size_t> indices;
  for (const source::source_file& each : snapshot.files()) {
    if (&each == &snapshot.option_text()) continue;
    indices[&each] = files.size();
    files.push_back(&each);
  }
  captured_program result{options, {}};
  for (const source::source_file* each : files) {
    captured_file& file = result.files.emplace_back();
    file.path = each == &snapshot.main_text() ? "" : each->path;
    file.text = each->text;
    for (const auto& [line, included] : each->includes) {
      file.includes.push_back({line - 1, indices.at(included)});
    }
  }
  return result;
}

}  // namespace clsoa::detail
