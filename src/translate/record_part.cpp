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
  for (std::size_t next = outer.members.size(); next-- > 1;) {
    const node& left = outer.shape->members[next - 1];
    const node& right = outer.shape->members[next];
    if (is_lone_scalar(left) && is_lone_scalar(right) && left.value == right.value &&
        left.offset + left.size == right.offset) {
      outer.members[next - 1].run_length += outer.members[next].run_length;
    }
  }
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

record_part parts_of(const schema& record) {
  record_part whole{&record.root};
  add_members(whole);
  for (const field& leaf : record.fields) add_field(whole, leaf).leaf = &leaf;
  for (const field& gap : record.padding) add_field(whole, gap);
  return whole;
}

}  // namespace clsoa::detail::translation
