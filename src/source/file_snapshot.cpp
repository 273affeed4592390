#include "source/file_snapshot.hpp"

#include "source/build_options.hpp"
#include "source/errors.hpp"
#include "source/lexer.hpp"
#include "system/files.hpp"

#include <algorithm>
#include <fstream>
#include <system_error>

namespace clsoa::detail::source {
namespace {

namespace fs = std::filesystem;

/// Stops after `most` bytes.
std::optional<std::string> read_bytes(const fs::path& path, std::size_t most) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);
  if (failure) return std::nullopt;
  std::string text(std::min<std::uintmax_t>(size, most), '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) return {};
  return text;
}

}  // namespace

std::optional<header_name> header_name_in(std::span<const token> operand) {
  if (operand.empty()) return std::nullopt;
  const token& first = operand.front();
  if (first.kind == token_kind::string) {
    return header_name{std::string(first.text.substr(1, first.text.size() - 2)), false};
  }
  const auto close = std::ranges::find(operand, std::string_view(">"), &token::text);
  if (first != "<" || close == operand.end()) return std::nullopt;
  return header_name{spelling_of({operand.begin() + 1, close}), true};
}

file_snapshot::file_snapshot(std::string_view text, std::string_view options,
                             const fs::path& folder) {
  std::error_code ignored;
  const fs::path working = fs::current_path(ignored);
  preprocessor_options given = preprocessor_options_in(options);
  for (const std::string& each : given.folders) folders_.push_back(working / path_named(each));
  folders_.push_back(working);
  is_complete_ = !given.names_other_files;
  add("<source>", folder.empty() ? folder : working / folder, std::string(text));
  add("<options>", {}, std::move(given.directives));
  follow_new_files();
}

std::span<source_file* const> file_snapshot::find(const header_name& header,
                                                  const source_file& includer) {
  const std::span<source_file* const> found = search(header, includer);
  follow_new_files();
  return found;
}

bool file_snapshot::is_current() const {
  return std::ranges::all_of(headers_, [](const auto& header) {
    const source_file& file = *header.second;
    return !file.fault.empty() ||
           read_bytes(path_named(file.path), file.text.size() + 1) == file.text;
  });
}

void file_snapshot::add(std::string path, fs::path folder, std::optional<std::string> text) {
  source_file& file = files_.emplace_back();
  file.path = std::move(path);
  file.folder = std::move(folder);
  if (text) bytes_ += text->size();
  if (!text || bytes_ > text_size_limit.most) {
    file.fault = text ? beyond(text_size_limit) : "the file cannot be read";
    is_complete_ = false;
  }
  file.text = std::move(text).value_or("");
  if (file.fault.empty()) file.tokens = tokenize(file.text, file.path, texts_);
  for (std::size_t at = 0; at < file.tokens.size(); ++at) {
    if (starts_directive(file.tokens[at])) file.directives.push_back(at);
  }
}

source_file* file_snapshot::header_at(const fs::path& path) {
  std::error_code failure;
  if (!fs::is_regular_file(path, failure)) return nullptr;
  // Only the folder is resolved, since a link's own includes are looked for beside the link.
  const fs::path folder = fs::canonical(path.parent_path(), failure);
  if (failure) return nullptr;
  const auto [entry, is_new] = headers_.try_emplace(name_of_path(folder / path.filename()));
  if (is_new) {
    const std::size_t room = text_size_limit.most - std::min(bytes_, text_size_limit.most);
    add(entry->first, folder, read_bytes(path, room + 1));
    entry->second = &files_.back();
  }
  return entry->second;
}

std::span<source_file* const> file_snapshot::search(const header_name& header,
                                                    const source_file& includer) {
  const fs::path beside = header.is_angled ? fs::path() : includer.folder;
  const auto [entry, is_new] = searches_.try_emplace({name_of_path(beside), header.name});
  std::vector<source_file*>& found = entry->second;
  const auto look_in = [&](const fs::path& folder) {
    source_file* const file = header_at(folder / path_named(header.name));
    if (file != nullptr && std::ranges::count(found, file) == 0) found.push_back(file);
  };
  if (is_new && !beside.empty()) look_in(beside);
  if (is_new) std::ranges::for_each(folders_, look_in);
  return found;
}

void file_snapshot::follow_new_files() {
  for (; followed_ < files_.size(); ++followed_) {
    source_file& file = files_[followed_];
    for (const std::size_t hash : file.directives) {
      const std::span<const token> line = line_at(file.tokens, hash);
      if (line.size() < 2 || !is_inclusion(line[1].text)) continue;
      const std::optional<header_name> header = header_name_in(line.subspan(2));
      std::span<source_file* const> found;
      if (header && searches_.size() < include_count_limit.most) found = search(*header, file);
      if (found.empty()) {
        is_complete_ = false;
      } else {
        file.includes[line[0].line] = found.front();
      }
    }
  }
}

}  // namespace clsoa::detail::source
