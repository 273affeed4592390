#include "layout/selection.hpp"

#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>

namespace clsoa::detail {

selection selection::of_columns(const device_layout& layout, std::span<const std::size_t> columns) {
  selection result(layout);
  result.columns_.assign(columns.begin(), columns.end());
  for (const std::size_t index : columns) {
    const std::vector<placement>& held = layout.columns[index].parts;
    result.parts_.insert(result.parts_.end(), held.begin(), held.end());
  }
  return result;
}

selection selection::of_members(const device_layout& layout, std::span<const byte_range> members) {
  if (members.empty()) return of_columns(layout, layout.all_columns());
  selection result(layout);
  for (const byte_range member : members) {
    for (const field* leaf : layout.type->fields_in(member)) result.add(*leaf);
  }
  return result;
}

selection selection::of_bare_field(const device_layout& layout, byte_range member) {
  const field& leaf = layout.type->field_at(member);
  if (!leaf.dimensions.empty() || leaf.host_offset != member.offset) {
    throw error(concat(layout.type->display_name(leaf),
                       " is not a single scalar or vector; transfer "
                       "records with a list of fields instead"));
  }
  selection result = of_members(layout, {&member, 1});
  result.host_size_ = member.size;
  result.host_origin_ = member.offset;
  return result;
}

void selection::add(const field& leaf) {
  if (std::ranges::count(parts_, &leaf, &placement::leaf) > 0) return;
  const std::size_t home = parts_.emplace_back(layout_->place(leaf)).column;
  has_inner_part_ = has_inner_part_ ||
                    std::ranges::count(layout_->columns[home].parts, &leaf, &placement::leaf) == 0;
  const auto later = std::ranges::lower_bound(columns_, home);
  if (later == columns_.end() || *later != home) columns_.insert(later, home);
}

std::size_t selection::device_size() const noexcept {
  std::size_t total = 0;
  for (const std::size_t index : columns_) total += layout_->columns[index].bytes_per_record();
  return total;
}

bool selection::is_whole_record() const noexcept {
  return host_size_ == layout_->type->record_size() && columns_.size() == layout_->columns.size() &&
         fills_its_columns();
}

bool selection::fills_its_columns() const noexcept {
  std::size_t held = 0;
  for (const std::size_t index : columns_) held += layout_->columns[index].parts.size();
  return held == parts_.size() && !has_inner_part_;
}

bool selection::is_verbatim() const noexcept {
  if (columns_.size() != 1 || !fills_its_columns() || device_size() != host_size_) return false;
  std::size_t covered = 0;
  for (const placement& part : parts_) {
    // A bool must be made 0 or 1.
    if (part.leaf->type.kind == scalar::boolean || !part.is_as_on_host(host_origin_)) return false;
    covered += part.leaf->elements * part.leaf->size;
  }
  // Bytes in between would carry whatever a kernel left there, or never initialised.
  return covered == host_size_;
}

}  // namespace clsoa::detail
