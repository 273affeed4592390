#include "profile/record_layout.hpp"

#include "layout/device_layout.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

bool is_declared_vec3(const shape& record, const shape_member& member) {
  return std::ranges::any_of(record.options, [&](const shape_option& option) {
    return option.kind == option_kind::vec3 &&
           std::ranges::count(option.members, member.address) > 0;
  });
}

}  // namespace

record_layout captured_layout(const device_layout& layout) {
  const schema& type = *layout.type;
  record_layout result;
  result.in_container = true;
  if (type.root.kind == shape_kind::record) {
    const shape& source = *type.root.source;
    result.name = type.display_name();
    result.given_name = source.given_name;
    for (const shape_member& each : source.members) {
      result.direct_members.push_back({std::string(each.name), is_declared_vec3(source, each)});
    }
  } else {
    result.direct_members.emplace_back();
  }
  for (const column& each : std::span(layout.columns).first(layout.visible_columns)) {
    result.columns.push_back({each.stride, each.planes, {}});
  }
  for (const field& leaf : type.fields) {
    if (leaf.hidden) break;
    const placement at = layout.place(leaf);
    result.columns[at.column].runs.push_back(
        {result.fields.size(), at.offset, 0, at.is_in_planes() ? 1 : leaf.elements, at.slot});
    const std::size_t member =
        leaf.route.empty() ? 0 : leaf.route.front() - type.root.members.data();
    if (!leaf.route.empty() && leaf.route.back()->packed)
      result.direct_members[member].declared_packed = true;
    result.fields.push_back({leaf.host_path, member, size_of(leaf.type.kind), leaf.type.lanes,
                             leaf.elements, at.is_packed()});
  }
  for (column_layout& each : result.columns) std::ranges::sort(each.runs, {}, &field_run::offset);
  return result;
}

}  // namespace clsoa::detail
