#include "schema/layout.hpp"

#include <algorithm>
#include <map>

namespace clsoa::detail {
namespace {

std::size_t group_of(const field& leaf) {
  return leaf.hidden || leaf.route.empty() ? 0 : leaf.route.back()->group;
}

std::size_t alignment_of(const field& leaf) {
  return leaf.packed ? size_of(leaf.type.kind) : device_size(leaf.type);
}

/// Widest first, so that nothing needs padding; but small fields move up into the spare lane of a
/// three-lane vector. That takes a Light from 48 bytes to 32, which is one memory sector.
void lay_out_interleaved(schema& type, column& target) {
  std::vector<field*> waiting;
  waiting.reserve(target.fields.size());
  for (const std::size_t index : target.fields) waiting.push_back(&type.fields[index]);
  std::stable_sort(waiting.begin(), waiting.end(), [](const field* a, const field* b) {
    return alignment_of(*a) > alignment_of(*b);
  });
  const std::size_t alignment = alignment_of(*waiting.front());

  std::size_t end = 0;
  while (!waiting.empty()) {
    field& leaf = *waiting.front();
    waiting.erase(waiting.begin());
    leaf.column_offset = end;
    end += leaf.elements * leaf.element_size();

    std::size_t spare = leaf.elements == 1 ? leaf.element_size() - data_size(leaf.type) : 0;
    for (auto small = waiting.begin(); spare > 0 && small != waiting.end();) {
      const std::size_t size = (*small)->elements * (*small)->element_size();
      if (size > spare) {
        ++small;
        continue;
      }
      (*small)->column_offset = end - spare;
      spare -= size;
      leaf.packed = true;  // Its stores must now leave that lane alone.
      small = waiting.erase(small);
    }
  }
  target.stride = round_up(end, alignment);
}

}  // namespace

interleaving block_values(const schema& block) {
  interleaving result;
  for (const field& leaf : block.fields) {
    if (!leaf.hidden) result.entries.push_back({&leaf, 0});
  }
  std::stable_sort(result.entries.begin(), result.entries.end(), [](const auto& a, const auto& b) {
    return device_size(a.leaf->type) > device_size(b.leaf->type);
  });
  for (auto& [leaf, offset] : result.entries) {
    offset = result.size;
    result.size += leaf->elements * device_size(leaf->type);
  }
  // C has no empty struct.
  result.size =
      result.entries.empty() ? 1 : round_up(result.size, device_size(result.entries[0].leaf->type));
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
