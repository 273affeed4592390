#include "source/file_stack.hpp"

#include "schema/text.hpp"
#include "source/errors.hpp"

#include <algorithm>

namespace clsoa::detail::source {

void file_stack::enter(source_file& file) {
  if (!file.fault.empty()) throw read_error({file.path, 1, file.fault});
  if (!file.tokens.empty() && file.tokens.back().text.starts_with("/*")) {
    refuse(file.tokens.back(), "a comment is never closed");
  }
  open_.push_back({&file, &file.path});
}

void file_stack::include(const header_name& header, const token& directive) {
  require_within(include_depth_limit, depth(), directive);
  source_file* const file = find(header, directive);
  if (file == nullptr) refuse(directive, concat("cannot find ", in_quotes(header.name)));
  open_.back().file->includes[directive.line - open_.back().line_shift] = file;
  if (included_once_.contains(file)) return;
  enter(*file);
  if (directive == "import") include_only_once();
}

source_file* file_stack::find(const header_name& header, const token& user) {
  require_within(include_count_limit, ++searches_, user);
  const source_file* const includer = open_.back().file;
  const bool wants_next = user.text.ends_with("_next");
  const std::span<source_file* const> found =
      files_.find({header.name, header.is_angled || wants_next}, *includer);
  const auto current = wants_next ? std::ranges::find(found, includer) : found.end();
  const auto choice = current != found.end() ? current + 1 : found.begin();
  return choice != found.end() ? *choice : nullptr;
}

token file_stack::take() {
  open_file& innermost = open_.back();
  token next = innermost.file->tokens[innermost.next++];
  next.file = innermost.name;
  next.line += innermost.line_shift;
  return next;
}

void file_stack::skip_to_directive() {
  open_file& innermost = open_.back();
  const source_file& file = *innermost.file;
  const auto found = std::ranges::lower_bound(file.directives, innermost.next);
  innermost.next = found != file.directives.end() ? *found : file.tokens.size();
}

void file_stack::renumber(std::uint32_t line, const std::string* name) {
  open_file& innermost = open_.back();
  innermost.line_shift = line - innermost.file->tokens[innermost.next - 1].line - 1;
  if (name != nullptr) innermost.name = name;
}

}  // namespace clsoa::detail::source
