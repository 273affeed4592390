#include "traits_text.hpp"

#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::profiler {
namespace {

member_list packed_members(const record_layout& record, const layout_choice& choice) {
  return members_where(record, [&](std::size_t member) { return choice[member].packed; });
}

/// Broken between members, so that its lines fit a terminal after the report has indented them.
std::string option_text(const record_layout& record, const char* option,
                        const member_list& members) {
  constexpr std::size_t width = 90;
  std::string text = concat("\n      clsoa::", option, '(');
  for (const std::size_t member : members) {
    const std::string pointer =
        concat('&', type_name(record), "::", record.direct_members[member].name);
    const bool fits = text.size() - text.rfind('\n') + pointer.size() < width;
    if (member != members.front()) text += fits ? ", " : ",\n          ";
    text += pointer;
  }
  return text + ')';
}

}  // namespace

std::vector<member_list> groups_of(const record_layout& record, const layout_choice& choice) {
  std::map<std::size_t, member_list> by_number;
  for (std::size_t member = 0; member < choice.size(); ++member)
    by_number[choice[member].group].push_back(member);
  std::map<std::size_t, std::size_t> values;
  for (const field_layout& leaf : record.fields) values[choice[leaf.member].group] += leaf.elements;
  std::vector<member_list> groups;
  for (const auto& [number, members] : by_number) {
    if (number != 0 && values[number] > 1) groups.push_back(members);
  }
  std::ranges::sort(groups);
  return groups;
}

std::string names_of(const record_layout& record, const member_list& members,
                     const char* separator) {
  std::vector<std::string> names;
  for (const std::size_t member : members) names.push_back(record.direct_members[member].name);
  return join(names, separator);
}

std::string type_name(const record_layout& record) {
  std::string name = record.name;
  for (const std::string_view noise : {"{anonymous}::", "(anonymous namespace)::", "<unnamed>::"}) {
    for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise))
      name.erase(at, noise.size());
  }
  return name;
}

std::string layout_text(const record_layout& record, const layout_choice& choice) {
  std::vector<std::string> parts;
  for (const member_list& group : groups_of(record, choice))
    parts.push_back(names_of(record, group, " "));
  if (const member_list packed = packed_members(record, choice); !packed.empty())
    parts.push_back(concat("packed(", names_of(record, packed, " "), ')'));
  return parts.empty() ? "columns" : join(parts, " | ");
}

std::string traits_for(const record_layout& record, const layout_choice& choice) {
  std::vector<std::string> options;
  const auto add = [&](const char* option, const member_list& members) {
    if (!members.empty()) options.push_back(option_text(record, option, members));
  };
  add("vec3", members_where(record, [&](std::size_t member) {
        return record.direct_members[member].declared_vec3;
      }));
  add("packed", packed_members(record, choice));
  for (const member_list& group : groups_of(record, choice)) add("together", group);

  std::string text = concat("template <> struct clsoa::record_traits<", type_name(record), "> {\n");
  const auto declare = [&](const auto&... words) {
    text += concat("  static constexpr ", words..., ";\n");
  };
  if (!record.given_name.empty()) declare("auto name = ", in_quotes(record.given_name));
  if (record.traits.match == match_rule::by_name) declare("auto match = clsoa::by_name");
  if (record.traits.match == match_rule::by_bytes) declare("auto match = clsoa::by_bytes");
  if (record.traits.copy_as_bytes) declare("bool copy_as_bytes = true");
  declare("auto options = clsoa::options(", join(options, ","), ')');
  return text + "};\n";
}

}  // namespace clsoa::profiler
