#include "layout/grouped_layout.hpp"

#include "layout/layout_text.hpp"
#include "layout/schema_cache.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace clsoa::detail {
namespace {

std::size_t needed_alignment(const placement& part) {
  return part.is_packed() ? size_of(part.leaf->type.kind) : device_size(part.leaf->type);
}

std::size_t total_size(const placement& part) { return part.slot * part.leaf->elements; }

/// The widest fields come first, so that nothing needs padding; but small ones move up into the
/// spare lane of a three-lane vector. That takes a Light from 48 bytes to 32, or one memory sector.
void interleave(column& target) {
  std::vector<placement*> waiting;
  waiting.reserve(target.parts.size());
  for (placement& part : target.parts) waiting.push_back(&part);
  std::ranges::stable_sort(waiting, std::greater(),
                           [](const placement* part) { return needed_alignment(*part); });
  const std::size_t alignment = needed_alignment(*waiting.front());

  std::size_t end = 0;
  while (!waiting.empty()) {
    placement& part = *waiting.front();
    waiting.erase(waiting.begin());
    part.offset = end;
    end += total_size(part);

    std::size_t spare = part.leaf->elements == 1 ? part.slot - part.leaf->size : 0;
    std::erase_if(waiting, [&](placement* small) {
      if (total_size(*small) > spare) return false;
      small->offset = end - spare;
      spare -= total_size(*small);
      part.slot = part.leaf->size;  // Its stores must now leave that lane alone.
      return true;
    });
  }
  target.stride = round_up(end, alignment);
  target.planes = 1;
  for (placement& part : target.parts) part.steps = consecutive_steps(*part.leaf, part.slot);
}

const device_layout* lay_out_by_traits(const schema& type) {
  std::vector<field_option> options;
  for (const field& leaf : type.fields) {
    const node& member = leaf.route.empty() ? type.root : *leaf.route.back();
    options.push_back(leaf.hidden ? field_option{} : field_option{member.group, member.packed});
  }
  return &grouped_layout(type, options);
}

}  // namespace

std::vector<column> grouped_columns(std::span<const field> fields,
                                    const std::vector<field_option>& options) {
  std::vector<column> columns;
  std::map<std::size_t, std::size_t> column_of_group;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const field& leaf = fields[index];
    const auto [group, packed] = options[index];
    const std::size_t slot = packed || leaf.is_bytes ? leaf.size : device_size(leaf.type);
    const std::size_t home = group == 0
                                 ? columns.size()
                                 : column_of_group.try_emplace(group, columns.size()).first->second;
    // A member of a run of bytes is found by its offset, so such a run is never cut into planes.
    if (home == columns.size()) {
      columns.push_back({{}, slot, leaf.elements, group != 0 || leaf.is_bytes});
    }
    columns[home].parts.push_back({.leaf = &leaf, .slot = slot});
  }
  for (column& each : columns) {
    if (each.interleaved) interleave(each);
  }
  return columns;
}

const device_layout& grouped_layout(const schema& type, const std::vector<field_option>& options) {
  return make_layout(type, grouped_columns(type.fields, options), options_text(type, options));
}

const device_layout& traits_layout(const schema& type) { return *cached<lay_out_by_traits>(type); }

}  // namespace clsoa::detail
