#include "layout/device_layout.hpp"

#include "layout/schema_cache.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>

namespace clsoa::detail {
namespace {

/// Equal for layouts that place every byte alike.
std::string identity_of(const device_layout& layout) {
  std::string text = layout.text;
  for (const column& each : layout.columns) {
    text += concat('\n', each.stride, ' ', each.interleaved);
    for (const placement& part : each.parts) {
      text += concat(';', reinterpret_cast<std::uintptr_t>(part.leaf), ' ', part.slot, ' ',
                     part.address_source("i", "k", "p"));
    }
  }
  return text;
}

const device_layout& keep_layout(device_layout made) {
  for (std::size_t index = 0; index < made.columns.size(); ++index) {
    column& each = made.columns[index];
    for (placement& part : each.parts) {
      part.column = index;
      part.stride = each.stride;
    }
    const field& first = *each.parts.front().leaf;
    if (!first.hidden) ++made.visible_columns;
    // Every spelling of a vector must give a kernel the same parameters.
    made.has_planes = made.has_planes || (each.planes > 1 && !first.beyond_lanes);
  }

  // These are leaked, since containers with static storage duration may outlive any static of ours.
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::string, device_layout>;
  std::string identity = identity_of(made);
  const std::scoped_lock lock(mutex);
  device_layout& kept = known.try_emplace(std::move(identity), std::move(made)).first->second;
  if (kept.base == nullptr) kept.base = &kept;
  return kept;
}

const device_layout* lay_out_as_on_host(const schema& type) {
  const placement whole{.leaf = &type.whole, .slot = type.record_size()};
  return &make_layout(type, {{{whole}, type.record_size(), 1, true}}, "declared", true);
}

/// Within each element of a part, a field lies as it does on the host.
std::optional<placement> place_within(placement part, const field& leaf) {
  const field& outer = *part.leaf;
  const auto same = [](dimension a, dimension b) {
    return a.extent == b.extent && a.stride == b.stride;
  };
  if (leaf.dimensions.size() < outer.dimensions.size() ||
      !std::equal(outer.dimensions.begin(), outer.dimensions.end(), leaf.dimensions.begin(),
                  same) ||
      (part.is_in_planes() && leaf.dimensions.size() > outer.dimensions.size())) {
    return std::nullopt;
  }
  std::size_t end = leaf.host_offset + leaf.size;
  for (const dimension& inner : std::span(leaf.dimensions).subspan(outer.dimensions.size())) {
    part.steps.push_back(inner.stride);
    end += (inner.extent - 1) * inner.stride;
  }
  if (end > outer.host_offset + outer.size) return std::nullopt;
  part.offset += leaf.host_offset - outer.host_offset;
  if (leaf.size != outer.size || leaf.type != outer.type) part.slot = leaf.size;
  part.leaf = &leaf;
  return part;
}

}  // namespace

bool column::has_gaps() const noexcept {
  std::size_t used = 0;
  for (const placement& part : parts) used += part.slot * part.leaf->elements;
  return used < bytes_per_record();
}

std::vector<std::optional<std::size_t>> column::host_bytes() const {
  std::vector<std::optional<std::size_t>> result(bytes_per_record());
  for (const placement& part : parts) {
    for (std::size_t k = 0; k < part.leaf->elements; ++k) {
      std::optional<std::size_t>* first = &result[part.address(0, k, 1)];
      std::iota(first, first + part.leaf->size, part.leaf->host_offset_of(k));
    }
  }
  return result;
}

void column::pack(const std::byte* record, std::byte* to) const noexcept {
  for (const placement& part : parts) {
    for (std::size_t k = 0; k < part.leaf->elements; ++k) {
      std::memcpy(to + part.address(0, k, 1), record + part.leaf->host_offset_of(k),
                  part.leaf->size);
    }
  }
}

std::optional<placement> device_layout::find(const field& leaf) const {
  for (const column& each : columns) {
    for (const placement& part : each.parts) {
      if (part.leaf == &leaf) return part;
      const std::size_t first = part.leaf->host_offset;
      if (leaf.host_offset < first || leaf.host_offset >= first + part.leaf->size) continue;
      if (std::optional<placement> inner = place_within(part, leaf)) return inner;
    }
  }
  return std::nullopt;
}

bool device_layout::holds(std::span<const field* const> leaves) const {
  return std::ranges::all_of(leaves, [this](const field* leaf) { return find(*leaf).has_value(); });
}

placement device_layout::place(const field& leaf) const {
  if (std::optional<placement> found = find(leaf)) return std::move(*found);
  throw error(concat("the layout ", in_quotes(text), " does not hold ", type->display_name(leaf)));
}

bool device_layout::is_plain(const field& leaf) const {
  const placement at = place(leaf);
  return at.stride == device_size(leaf.type) && !at.is_packed() && leaf.dimensions.empty() &&
         !columns[at.column].interleaved;
}

std::vector<std::size_t> device_layout::all_columns() const {
  std::vector<std::size_t> result(columns.size());
  std::iota(result.begin(), result.end(), 0);
  return result;
}

const device_layout& make_layout(const schema& type, std::vector<column> columns, std::string text,
                                 bool keeps_every_byte) {
  return keep_layout({.type = &type,
                      .columns = std::move(columns),
                      .text = std::move(text),
                      .holds_padding = keeps_every_byte && !type.padding.empty()});
}

const device_layout& host_layout(const schema& type) { return *cached<lay_out_as_on_host>(type); }

const device_layout& with_padding(const device_layout& layout) {
  if (layout.holds_padding || layout.type->padding.empty()) return layout;
  device_layout made{.type = layout.type, .columns = layout.columns, .text = layout.text};
  made.holds_padding = true;
  made.base = &layout;
  column& added = made.columns.emplace_back();
  added.interleaved = true;
  for (const field& gap : layout.type->padding) {
    added.parts.push_back({&gap, 0, added.stride, 0, gap.size, consecutive_steps(gap, gap.size)});
    added.stride += gap.size * gap.elements;
  }
  return keep_layout(std::move(made));
}

}  // namespace clsoa::detail
