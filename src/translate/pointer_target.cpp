#include "translate/pointer_target.hpp"

#include "source/type_table.hpp"

#include <algorithm>

namespace clsoa::detail::translation {
namespace {

using source::data_type;
using source::type_kind;

struct found_member {
  source::qualified_type type;
  std::size_t offset = 0;
  bool is_aligned = true;
};

std::optional<found_member> find_member(const data_type& record, std::string_view name) {
  for (const source::member& each : record.members) {
    std::optional<found_member> found;
    if (each.name == name) found = found_member{each.type};
    if (each.name.empty()) found = find_member(*each.type.base, name);
    if (!found) continue;
    const std::size_t natural = each.type->alignment;
    found->offset += each.offset;
    found->is_aligned &= each.offset % natural == 0 && record.alignment >= natural;
    found->type.qualifiers.add(each.type.qualifiers);
    return found;
  }
  return std::nullopt;
}

bool is_same(const data_type& left, const data_type& right) {
  if (left.kind != right.kind) return false;
  if (left.kind == type_kind::value) return left.value == right.value;
  if (left.kind != type_kind::array) return &left == &right;
  return left.count == right.count && is_same(*left.element.base, *right.element.base);
}

const data_type& without_arrays(const data_type& type) {
  return type.kind == type_kind::array ? without_arrays(*type.element.base) : type;
}

/// A three-lane vector's fourth lane is not in its column.
std::size_t bytes_of_data(const data_type& type) {
  return type.kind == type_kind::value ? data_size(type.value) : type.size;
}

}  // namespace

std::size_t target::step() const noexcept {
  return is_inner ? type->size : type->size / part->shape->size;
}

target element_of(target array) {
  // An array of one element often stands for a longer one, which would reach into other records.
  array.is_element = array.type->count > 1;
  array.count = array.type->count;
  array.type = array.type->element.base;
  return array;
}

std::optional<selected_member> member_of(const target& parent, std::string_view name) {
  const std::optional<found_member> found = find_member(*parent.type, name);
  if (!found || found->type->size == 0) return std::nullopt;
  selected_member result{parent, found->offset, found->type.qualifiers.is_volatile};
  target& place = result.place;
  place.type = found->type.base;
  place.count = 1;
  place.is_element = false;
  if (parent.part->leaf != nullptr) {
    place.is_inner = true;
    place.count = (parent.type->size - found->offset) / place.type->size;
  } else {
    place.part = parent.part->member_at(found->offset);
    result.offset -= place.part->shape->offset;
    // A member of an anonymous union has the union for its part.
    const auto own = std::ranges::find(parent.type->members, name, &source::member::name);
    place.is_inner =
        place.part->shape->kind == shape_kind::bytes && own == parent.type->members.end();
    if (place.is_inner && !place.part->shape->dimensions.empty()) return std::nullopt;
  }
  const bool holds_pointers = without_arrays(*place.type).kind == type_kind::pointer;
  if (holds_pointers || (place.is_inner && !found->is_aligned)) return std::nullopt;
  return result;
}

std::optional<target> converted(target from, const data_type& type) {
  if (is_same(*from.type, type)) return from;
  // Nothing is read through a pointer to void, and compilers move it by bytes.
  static const data_type byte = source::value_type_named("uchar", {scalar::u8, 1});
  const data_type& wanted = type.name == "void" ? byte : type;
  if (from.is_record()) return std::nullopt;
  // C lets a converted pointer go on to other members, so only what is known to be there counts.
  from.is_element = false;
  if (from.count == target::unbounded) from.count = 1;
  while (from.is_array() && !is_same(*from.type, wanted)) {
    from.count *= from.type->count;
    from.type = from.type->element.base;
  }
  if (is_same(*from.type, wanted)) return from;
  if (wanted.kind != type_kind::value || from.part->leaf == nullptr) return std::nullopt;
  // The elements of an array lie apart in a column, so no object may reach from one to the next.
  if (from.part->elements > 1) {
    if (from.is_inner && from.type->size % wanted.size != 0) return std::nullopt;
    const std::size_t element = from.part->leaf->size;
    const bool divides = element == from.part->shape->size && element % wanted.size == 0;
    if (!from.is_inner && !divides) from.count = std::min<std::size_t>(from.count, 1);
  }
  from.count = from.count * bytes_of_data(*from.type) / wanted.size;
  if (from.count == 0) return std::nullopt;
  from.type = &wanted;
  from.is_inner = true;
  return from;
}

}  // namespace clsoa::detail::translation
