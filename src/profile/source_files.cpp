#include "profile/source_files.hpp"

#include "runtime/build_options.hpp"
#include "schema/text.hpp"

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

/// Follows #include without evaluating conditions, so it may find more than a compiler reads.
class gatherer {
 public:
  gatherer(const std::string& source, const std::string& options)
      : result_{options, {{"", source, {}}}} {
    preprocessor_options given = preprocessor_options_in(options);
    for (std::string& folder : given.folders) {
      std::erase(folder, '"');
      folders_.emplace_back(folder);
    }
    folders_.emplace_back(".");
    for (std::string& definition : given.definitions) {
      const std::size_t equals = definition.find('=');
      if (equals == std::string::npos) continue;
      std::erase(definition, '\\');
      macros_[definition.substr(0, equals)] = definition.substr(equals + 1);
    }
  }

  captured_program run() && {
    for (std::size_t index = 0; index < result_.files.size(); ++index) scan(index);
    return std::move(result_);
  }

 private:
  void scan(std::size_t index) {
    const captured_file file = result_.files[index];  // The list grows.
    const std::vector<std::string_view> lines = lines_of(file.text);
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (const auto rest = directive(lines[line], "define")) {
        const std::string_view name = first_word(*rest);
        macros_.try_emplace(std::string(name), after_blanks(rest->substr(name.size())));
      } else if (const auto operand = directive(lines[line], "include")) {
        if (const auto found = find(header_name(*operand), file.path)) {
          result_.files[index].includes.push_back({line, *found});
        }
      }
    }
  }

  static std::string_view first_word(std::string_view text) {
    return text.substr(0, text.find_first_of(" \t"));
  }

  [[nodiscard]] std::string header_name(std::string_view operand) const {
    const auto macro = macros_.find(std::string(first_word(operand)));
    if (macro != macros_.end()) operand = macro->second;
    if (!operand.starts_with('"') && !operand.starts_with('<')) return {};
    return std::string(operand.substr(1, operand.find(operand[0] == '<' ? '>' : '"', 1) - 1));
  }

  std::optional<std::size_t> find(const std::string& name, const fs::path& includer) {
    std::vector<fs::path> folders = folders_;
    if (!includer.empty()) folders.insert(folders.begin(), includer.parent_path());
    for (const fs::path& folder : folders) {
      std::error_code missing;
      const std::string path = fs::canonical(folder / name, missing).string();
      if (missing) continue;
      const auto known = std::ranges::find(result_.files, path, &captured_file::path);
      if (known != result_.files.end()) return known - result_.files.begin();
      if (std::optional<std::string> text = read_text(path)) {
        result_.files.push_back({path, std::move(*text), {}});
        return result_.files.size() - 1;
      }
    }
    return std::nullopt;
  }

  captured_program result_;
  std::vector<fs::path> folders_;
  std::map<std::string, std::string> macros_;
};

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
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

captured_program gather_sources(const std::string& source, const std::string& options) {
  return gatherer(source, options).run();
}

}  // namespace clsoa::detail
