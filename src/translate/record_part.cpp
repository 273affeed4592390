#include "translate/record_part.hpp"

#include <algorithm>
#include <iterator>

namespace clsoa::detail::translation {
namespace {

bool is_lone_scalar(const node& member) {
  return member.kind == shape_kind::value && member.value.lanes == 1 && member.dimensions.empty();
}

void add_members(record_part& outer) {
  for (const node& member : outer.shape->members) {
    record_part inner{&member, outer.host_offset + member.offset, outer.elements};
    for (const dimension& each : member.dimensions) inner.elements *= each.extent;
    add_members(inner);
    outer.members.push_back(std::move(inner));
  }
}

/// `previous` is the part that comes before this one in the record, if that is a lone scalar.
void link_scalars(record_part& part, record_part*& previous) {
  const node& shape = *part.shape;
  if (part.leaf == nullptr) {
    if (!shape.dimensions.empty()) previous = nullptr;
    for (record_part& member : part.members) link_scalars(member, previous);
    if (!shape.dimensions.empty()) previous = nullptr;
    return;
  }
  if (previous != nullptr && is_lone_scalar(shape) && previous->shape->value == shape.value &&
      previous->host_offset + shape.size == part.host_offset) {
    previous->next_scalar = &part;
  }
  previous = is_lone_scalar(shape) ? &part : nullptr;
}

/// Returns the innermost part that holds the field.
record_part& add_field(record_part& record, const field& leaf) {
  record_part* part = &record;
  part->contents.push_back(&leaf);
  for (const node* const member : leaf.route) {
    part = &part->members[member - part->shape->members.data()];
    part->contents.push_back(&leaf);
  }
  return *part;
}

}  // namespace

const record_part* record_part::member_at(std::size_t offset) const {
  const auto start = [](const record_part& member) { return member.shape->offset; };
  const auto next = std::ranges::upper_bound(members, offset, {}, start);
  return next != members.begin() ? &*std::prev(next) : nullptr;
}

const record_part* record_part::scalar_after(std::size_t steps) const {
  const record_part* found = this;
  for (; found != nullptr && steps > 0; --steps) found = found->next_scalar;
  return found;
}

record_part parts_of(const schema& record) {
  record_part whole{&record.root};
  add_members(whole);
  for (const field& leaf : record.fields) add_field(whole, leaf).leaf = &leaf;
  for (const field& gap : record.padding) add_field(whole, gap);
  record_part* previous = nullptr;
  link_scalars(whole, previous);
  return whole;
}

}  // namespace clsoa::detail::translation
