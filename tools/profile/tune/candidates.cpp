#include "tune/candidates.hpp"

#include "layout/layout_text.hpp"
#include "source/declared_schema.hpp"
#include "translate/translate.hpp"

#include <algorithm>
#include <map>

namespace clsoa::profiler {
namespace {

/// Whether some piece of code uses each field.
using field_set = std::vector<bool>;

/// What each of a plain kernel's pointers to the record reaches.
void add_pointer_uses(const source::translation_unit& unit, const std::string& kernel,
                      const schema& type, std::vector<field_set>& uses) {
  for (const pointer_use& use : analyse(unit, kernel)) {
    const source::parameter& pointer = unit.find_kernel(kernel)->type->parameters[use.index];
    if (&source::declared_schema(*pointer.type->element.base) != &type || use.obstacle) continue;
    field_set& used = uses.emplace_back(use.reads);
    for (std::size_t index = 0; index < used.size(); ++index)
      used[index] = used[index] || use.writes[index];
  }
}

/// The members that a macro kernel names, and those of each function that it calls. The prelude's
/// functions name them all, and the compiler drops those that are not used.
void add_named_members(const source::translation_unit& unit, const source::function& user,
                       const schema& type, std::set<std::string_view>& visited,
                       std::vector<field_set>& uses) {
  if (user.body.empty() || user.name.starts_with(type.root.type_name + '_') ||
      !visited.insert(user.name).second)
    return;
  std::set<std::string_view> members;
  std::set<std::string_view> calls;
  for (std::size_t at = user.body.first + 1; at < user.body.end; ++at) {
    const std::string_view before = unit.text.tokens[at - 1].text;
    const std::string_view word = unit.text.tokens[at].text;
    if (before == "." || before == "->") members.insert(word);
    if (word == "(") calls.insert(before);
  }
  field_set& used = uses.emplace_back();
  for (const field& leaf : type.fields) used.push_back(members.contains(leaf.route.front()->name));
  for (const source::function& each : unit.functions) {
    if (calls.contains(each.name)) add_named_members(unit, each, type, visited, uses);
  }
}

/// Those of the longest kernel come first.
std::vector<field_set> field_uses(const record_workload& record, replay_device& device) {
  std::vector<field_set> uses;
  std::set<std::string_view> visited;
  for (const weighted_launch* each : record.launches) {
    const source::translation_unit& unit = device.declarations(*each->launch.text);
    const std::string& kernel = each->launch.captured->kernel;
    if (record.macro != nullptr) {
      add_named_members(unit, *unit.find_kernel(kernel), *record.type, visited, uses);
    } else if (visited.insert(kernel).second) {
      add_pointer_uses(unit, kernel, *record.type, uses);
    }
  }
  std::erase_if(uses, [](const field_set& each) { return std::ranges::count(each, true) == 0; });
  return uses;
}

/// Groups the fields that have the same key. A key of all false leaves a field in its own column.
template <class Key>
std::vector<field_option> grouped_by(const schema& type, Key key_of) {
  std::map<field_set, std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < type.fields.size(); ++index) {
    const field_set key = key_of(index);
    // A layout's text cannot name a union.
    if (!type.fields[index].hidden && std::ranges::count(key, true) > 0)
      groups[key].push_back(index);
  }
  std::vector<field_option> options(type.fields.size());
  for (const auto& [key, fields] : groups) {
    for (const std::size_t index : fields)
      options[index].group = fields.size() > 1 ? fields.front() + 1 : 0;
  }
  return options;
}

/// Fields that are always used together; columns without spare lanes; and then for each piece of
/// code, all that it uses, as a gather wants it.
std::vector<std::string> layouts_by_use(const schema& type, const std::vector<field_set>& uses) {
  const auto users_of = [&](std::size_t index) {
    field_set users;
    for (const field_set& each : uses) users.push_back(each[index]);
    return users;
  };
  std::vector<field_option> packed(type.fields.size());
  for (std::size_t index = 0; index < packed.size(); ++index)
    packed[index].packed =
        type.fields[index].type.lanes == 3 && std::ranges::count(users_of(index), true) > 0;
  std::vector<std::string> texts{options_text(type, grouped_by(type, users_of)),
                                 options_text(type, packed)};
  for (const field_set& used : uses) {
    const auto key_of = [&](std::size_t index) {
      return used[index] ? field_set{true} : users_of(index);
    };
    texts.push_back(options_text(type, grouped_by(type, key_of)));
  }
  return texts;
}

/// A kernel that takes a column by itself depends on what the column holds.
bool keeps_lone_columns(const record_workload& record, const device_layout& layout) {
  const auto same = [](const placement& a, const placement& b) {
    return a.leaf == b.leaf && a.offset == b.offset && a.stride == b.stride && a.slot == b.slot &&
           a.steps == b.steps;
  };
  return std::ranges::all_of(record.lone_columns, [&](std::size_t index) {
    const std::vector<placement>& parts = traits_layout(*record.type).columns.at(index).parts;
    return std::ranges::equal(parts, layout.columns[layout.place(*parts.front().leaf).column].parts,
                              same);
  });
}

}  // namespace

std::vector<const device_layout*> candidate_layouts(const record_workload& record,
                                                    std::span<const std::string> ranked,
                                                    replay_device& device) {
  constexpr std::size_t most = 6;
  const schema& type = *record.type;
  std::vector<const device_layout*> layouts;
  std::vector<std::string> texts{"columns"};
  if (record.macro == nullptr) {
    layouts.push_back(&host_layout(type));
  } else {
    // The nearest that a macro kernel comes to "declared".
    texts.push_back(options_text(type, std::vector<field_option>(type.fields.size(), {1})));
  }
  texts.insert(texts.end(), ranked.begin(), ranked.end());
  for (std::string& each : layouts_by_use(type, field_uses(record, device)))
    texts.push_back(std::move(each));

  for (const std::string& text : texts) {
    const device_layout* layout = nullptr;
    try {
      layout = &with_padding(parse_layout(type, text));
    } catch (const error&) {
      continue;  // It was ranked for another record.
    }
    if (layouts.size() < most && std::ranges::count(layouts, layout) == 0 &&
        keeps_lone_columns(record, *layout))
      layouts.push_back(layout);
  }
  return layouts;
}

}  // namespace clsoa::profiler
