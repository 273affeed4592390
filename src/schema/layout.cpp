#include "schema/layout.hpp"

#include <algorithm>
#include <map>

namespace clsoa::detail {
namespace {

std::size_t group_of(const field& leaf) {
  return leaf.hidden || leaf.route.empty() ? 0 : leaf.route.back()->group;
}

void lay_out_interleaved(schema& type, column& target) {
  std::vector<const field*> members;
  for (const std::size_t index : target.fields) members.push_back(&type.fields[index]);
  const interleaving layout = interleave(members, true);
  for (const auto& [leaf, offset] : layout.entries) {
    type.fields[static_cast<std::size_t>(leaf - type.fields.data())].column_offset = offset;
  }
  target.stride = layout.size;
}

}  // namespace

interleaving interleave(std::vector<const field*> fields, bool honour_packed) {
  const auto is_packed = [=](const field* leaf) { return honour_packed && leaf->packed; };
  const auto alignment = [&](const field* leaf) {
    return is_packed(leaf) ? size_of(leaf->type.kind) : device_size(leaf->type);
  };
  std::stable_sort(fields.begin(), fields.end(),
                   [&](const field* a, const field* b) { return alignment(a) > alignment(b); });

  interleaving result;
  for (const field* leaf : fields) {
    result.entries.push_back({leaf, result.size});
    result.size += leaf->elements * (is_packed(leaf) ? data_size(leaf->type) : alignment(leaf));
  }
  if (!fields.empty()) result.size = round_up(result.size, alignment(fields.front()));
  return result;
}

interleaving block_values(const schema& block) {
  std::vector<const field*> visible;
  for (const field& leaf : block.fields) {
    if (!leaf.hidden) visible.push_back(&leaf);
  }
  interleaving result = interleave(visible, false);
  result.size = std::max<std::size_t>(result.size, 1);  // C has no empty struct.
  return result;
}

void assign_columns(schema& type) {
  std::map<std::size_t, std::size_t> column_of_group;
  for (std::size_t index = 0; index < type.fields.size(); ++index) {
    field& leaf = type.fields[index];
    const std::size_t group = group_of(leaf);
    leaf.column = type.columns.size();
    if (group != 0) leaf.column = column_of_group.try_emplace(group, leaf.column).first->second;
    if (leaf.column == type.columns.size()) {
      type.columns.push_back({.fields = {},
                              .stride = leaf.element_size(),
                              .planes = group != 0 ? 1 : leaf.elements,
                              .interleaved = group != 0});
      if (!leaf.hidden) ++type.visible_columns;
    }
    type.columns[leaf.column].fields.push_back(index);
  }
  for (column& each : type.columns) {
    if (each.interleaved) lay_out_interleaved(type, each);
  }
}

}  // namespace clsoa::detail
