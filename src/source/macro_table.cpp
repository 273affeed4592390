#include "source/macro_table.hpp"

#include "source/token_cursor.hpp"

#include <utility>

namespace clsoa::detail::source {
namespace {

using parameter_indices = std::unordered_map<std::string_view, std::size_t>;

parameter_indices read_macro_parameters(token_cursor& cursor, macro& defined) {
  parameter_indices indices;
  if (cursor.accept(")")) return indices;
  do {
    const std::string_view name =
        cursor.peek() == "..." ? "__VA_ARGS__" : cursor.take_identifier().text;
    indices[name] = defined.parameter_count++;
    defined.is_variadic = cursor.accept("...");
  } while (!defined.is_variadic && cursor.accept(","));
  cursor.expect(")");
  return indices;
}

void check_macro_operators(const macro& defined) {
  const std::vector<macro::part>& parts = defined.replacement;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const token& sign = parts[at].text;
    const bool is_last = at + 1 == parts.size();
    if (sign == "##" && (at == 0 || is_last)) refuse(sign, "## needs a token on either side");
    if (sign == "#" && defined.is_function && (is_last || !parts[at + 1].parameter)) {
      refuse(sign, "# needs a parameter after it");
    }
  }
}

}  // namespace

void macro_table::define(const token& directive, std::span<const token> line) {
  token_cursor cursor(line, directive);
  const token& name = cursor.take_identifier();
  macro defined;
  defined.is_function = !cursor.peek().follows_blank && cursor.accept("(");
  const parameter_indices indices =
      defined.is_function ? read_macro_parameters(cursor, defined) : parameter_indices{};
  for (const token& each : line.subspan(cursor.position())) {
    const auto index = indices.find(each.text);
    defined.replacement.push_back({each, std::nullopt});
    if (index != indices.end()) defined.replacement.back().parameter = index->second;
  }
  check_macro_operators(defined);
  current_[name.text] = &macros_.emplace_back(std::move(defined));
}

void macro_table::push(std::string_view name) {
  pushed_[name].push_back(decides(name) ? std::optional(find(name)) : std::nullopt);
}

void macro_table::pop(std::string_view name) {
  std::vector<std::optional<macro*>>& stack = pushed_[name];
  if (stack.empty()) return;
  current_.erase(name);
  if (stack.back()) current_[name] = *stack.back();
  stack.pop_back();
}

}  // namespace clsoa::detail::source
