#include "profile/record_layout.hpp"

#include "layout/device_layout.hpp"
#include "layout/layout_text.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

bool is_declared_vec3(const shape& record, std::string_view name) {
  const auto member = std::ranges::find(record.members, name, &shape_member::name);
  return std::ranges::any_of(record.options, [&](const shape_option& option) {
    return option.kind == option_kind::vec3 &&
           std::ranges::count(option.members, member->address) > 0;
  });
}

void add_nodes(const node& record, std::size_t depth, std::vector<member_node>& nodes) {
  for (const node& each : record.members) {
    if (!has_visible_field(each)) continue;
    const bool is_value = each.kind == shape_kind::value;
    nodes.push_back({depth,
                     each.name,
                     each.host_name,
                     each.value.kind,
                     is_value ? each.value.lanes : 0U,
                     {},
                     each.group,
                     each.packed});
    for (const dimension& axis : each.dimensions) nodes.back().extents.push_back(axis.extent);
    add_nodes(each, depth + 1, nodes);
  }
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
    for (const node& each : type.root.members) {
      result.direct_members.push_back({each.host_name, is_declared_vec3(source, each.host_name)});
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

described_record describe_container(const device_layout& layout) {
  const node& root = layout.type->root;
  const kept_traits traits{root.source->match, root.source->copy_as_bytes};
  described_record result{captured_layout(layout), {root.type_name, traits, {}}};
  add_nodes(root, 0, result.details.nodes);
  return result;
}

described_record describe_translated(const device_layout& layout) {
  record_layout record = captured_layout(layout);
  record.in_container = false;
  record.name.erase(0, record.name.rfind(' ') + 1);  // It may begin with "struct".
  const std::vector<field_option> options = parse_options(*layout.type, layout.text);
  for (std::size_t index = 0; index < record.fields.size(); ++index) {
    if (options[index].packed)
      record.direct_members[record.fields[index].member].declared_packed = true;
  }
  return {std::move(record), {}};
}

}  // namespace clsoa::detail
