#include "layout/layout_text.hpp"

#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <functional>
#include <mutex>
#include <set>
#include <sstream>
#include <utility>

namespace clsoa::detail {
namespace {

constexpr std::string_view packed_opening = "packed(";

bool is_within(const field& leaf, std::string_view member) {
  const std::string_view path = leaf.host_path;
  return !leaf.hidden && path.starts_with(member) &&
         (path.size() == member.size() || path[member.size()] == '.');
}

/// Names each chosen field by the outermost member that holds no field which is left out.
std::string member_names(const schema& type, const std::function<bool(std::size_t)>& is_chosen,
                         const std::function<bool(std::size_t)>& is_left_out) {
  const auto serves = [&](std::string_view member) {
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
      if (is_within(type.fields[index], member) && is_left_out(index)) return false;
    }
    return true;
  };
  std::vector<std::string> names;
  for (std::size_t index = 0; index < type.fields.size(); ++index) {
    const std::string& path = type.fields[index].host_path;
    if (!is_chosen(index) || (!names.empty() && is_within(type.fields[index], names.back()))) {
      continue;
    }
    std::size_t end = path.find('.');
    while (end != std::string::npos && !serves(path.substr(0, end))) end = path.find('.', end + 1);
    names.push_back(path.substr(0, end));
  }
  return join(names, " ");
}

std::vector<std::size_t> fields_named(const schema& type, const std::string& member) {
  std::vector<std::size_t> found;
  std::vector<std::string> paths;
  for (std::size_t index = 0; index < type.fields.size(); ++index) {
    if (is_within(type.fields[index], member)) found.push_back(index);
    if (!type.fields[index].hidden) paths.push_back(type.fields[index].host_path);
  }
  if (!found.empty()) return found;
  throw error(concat(type.display_name(), " has no field ", in_quotes(member),
                     "; a layout is \"columns\", \"declared\" or groups such as \"a b | c\", and "
                     "the fields are: ",
                     paths.empty() ? "none" : join(paths, " ")));
}

std::string_view without_prefix(std::string_view text) {
  return text.starts_with(kernel_names_prefix) ? trimmed(text.substr(kernel_names_prefix.size()))
                                               : text;
}

std::vector<std::string> names_in(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '|' || c == '(' || c == ')'; }, ' ');
  std::vector<std::string> names;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word != "packed") names.push_back(word);
  }
  return names;
}

bool has_every_name(const schema& type, std::string_view text) {
  return std::ranges::all_of(names_in(std::string(text)), [&](const std::string& name) {
    return std::ranges::any_of(type.fields,
                               [&](const field& leaf) { return is_within(leaf, name); });
  });
}

void read_packed(const schema& type, const std::string& list, std::vector<field_option>& options) {
  const auto pack = [&](std::size_t index) {
    return options[index].packed = type.fields[index].type.lanes == 3;
  };
  std::istringstream words(list);
  bool names_any = false;
  for (std::string member; words >> member; names_any = true) {
    if (std::ranges::count_if(fields_named(type, member), pack) > 0) continue;
    throw error(concat("packed(", member, "): this member holds no three-lane vector"));
  }
  for (std::size_t index = 0; !names_any && index < options.size(); ++index) pack(index);
}

void read_group(const schema& type, const std::string& list, std::size_t group,
                std::vector<field_option>& options) {
  std::istringstream words(list);
  for (std::string member; words >> member;) {
    for (const std::size_t index : fields_named(type, member)) {
      if (std::exchange(options[index].group, group) == 0) continue;
      throw error(concat(type.display_name(type.fields[index]),
                         " is listed twice in a layout; a field has one column"));
    }
  }
}

}  // namespace

std::string options_text(const schema& type, const std::vector<field_option>& options) {
  std::vector<std::string> parts;
  std::set<std::size_t> groups{0};
  for (const field_option& each : options) {
    if (!groups.insert(each.group).second) continue;
    const auto is_member = [&](std::size_t index) { return options[index].group == each.group; };
    parts.push_back(member_names(type, is_member, std::not_fn(is_member)));
  }
  if (std::ranges::any_of(options, &field_option::packed)) {
    const std::string names = member_names(
        type, [&](std::size_t index) { return options[index].packed; },
        [&](std::size_t index) {
          return !options[index].packed && type.fields[index].type.lanes == 3;
        });
    parts.push_back(concat(packed_opening, names, ')'));
  }
  const std::string text = join(parts, " | ");
  // A lone member may be called by either of these words.
  return text.empty() ? "columns" : text == "columns" || text == "declared" ? text + " |" : text;
}

std::vector<field_option> parse_options(const schema& type, std::string_view text) {
  std::vector<field_option> options(type.fields.size());
  text = without_prefix(trimmed(text));
  if (text.empty()) throw error("the layout is empty; \"columns\" gives each field its own");
  std::istringstream parts(std::string(text == "columns" ? "" : text));
  std::size_t group = 0;
  for (std::string written; std::getline(parts, written, '|');) {
    const std::string part(trimmed(written));
    if (part.starts_with(packed_opening) && part.ends_with(')')) {
      read_packed(type, part.substr(packed_opening.size(), part.size() - packed_opening.size() - 1),
                  options);
    } else {
      read_group(type, part, ++group, options);
    }
  }
  return options;
}

const device_layout& parse_layout(const schema& type, std::string_view text) {
  return grouped_layout(type, parse_options(type, text));
}

bool needs_kernel_names(const schema& host, std::string_view text) {
  return text.starts_with(kernel_names_prefix) ||
         std::ranges::any_of(host.fields, &field::is_bytes);
}

std::string_view kept_layout_text(const schema& type, std::string_view text) {
  text = trimmed(text);
  // The host's names also serve macro kernels, and kernels that name the fields in a third way.
  if (has_every_name(type, without_prefix(text))) text = without_prefix(text);
  if (text != "declared" && (text.empty() || !needs_kernel_names(type, text))) {
    // What is an array or a cl_float3 here may be a three-lane vector in a kernel.
    if (text.find(packed_opening) == text.npos) return parse_layout(type, text).text;
    for (const std::string& name : names_in(std::string(text))) fields_named(type, name);
  }
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::set<std::string, std::less<>>;
  const std::scoped_lock lock(mutex);
  return *known.emplace(text).first;
}

}  // namespace clsoa::detail
