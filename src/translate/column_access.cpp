#include "translate/column_access.hpp"

#include "codegen/syntax.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace clsoa::detail::translation {
namespace {

/// An enum or a `size_t` goes by the name of the integer type that it has.
std::string value_name(const source::data_type& type) {
  if (type.value.kind == scalar::boolean) return "bool";
  return type.name.starts_with("atomic_") ? std::string(type.name) : device_name(type.value);
}

std::string cast_for(const reference& object, std::string_view type) {
  return concat('(', object.is_volatile ? "volatile " : "", global_pointer(type, !object.writes),
                ')');
}

}  // namespace

column_access::column_access(std::vector<container_columns> containers, name_pool& names)
    : containers_(std::move(containers)), names_(names) {
  for (std::size_t container = 0; container < containers_.size(); ++container) {
    for (const column& each : containers_[container].layout->columns) {
      for (const placement& part : each.parts) placements_[{container, part.leaf}] = &part;
    }
  }
}

std::string column_access::value(const reference& object, const position& at, column_uses& uses) {
  const target& to = object.to;
  const placement& place = *find(to.container, *to.part->leaf);
  const column_id id{to.container, place.column};
  std::string type = value_name(*to.type);
  if (is_array_of_values(id) && !to.is_inner && !object.is_volatile &&
      type == device_name(to.type->value)) {
    uses[id] |= object.writes;
    return concat(name(id), '[', at.record.text(), ']');
  }
  const std::size_t alignment = alignment_of(to);
  if (to.is_inner || alignment < to.type->alignment) type = aliasing_type(type, alignment);
  // Storing a whole three-lane vector may write a fourth lane. Storing through .xyz writes three.
  return concat("(*", cast_for(object, type), address(to, at, object.writes, uses), ')',
                !to.is_inner && place.is_packed() ? ".xyz" : "");
}

std::string column_access::pointer(const reference& object, const position& at, column_uses& uses) {
  const target& to = object.to;
  const bool is_packed = !to.is_inner && find(to.container, *to.part->leaf)->is_packed();
  if (is_packed || alignment_of(to) < to.type->alignment) return {};
  return cast_for(object, value_name(*to.type)) + address(to, at, object.writes, uses);
}

std::string_view column_access::name(column_id id) {
  std::string_view& known = column_names_[id];
  if (!known.empty()) return known;
  const auto& [container, layout] = containers_[id.container];
  if (id.column == column_id::pitch) return known = names_.take(concat(container, "_pitch"));
  const std::string& path = layout->columns[id.column].parts.front().leaf->path;
  const bool is_padding = id.column >= layout->base->columns.size();
  return known = names_.take(concat(container, '_', is_padding || path.empty() ? "bytes" : path));
}

std::string column_access::declaration(column_id id, bool writes, bool is_restrict) {
  if (id.column == column_id::pitch) return concat("ulong ", name(id));
  const field& first = *containers_[id.container].layout->columns[id.column].parts.front().leaf;
  return concat(global_pointer(is_array_of_values(id) ? device_name(first.type) : "uchar", !writes),
                is_restrict ? " restrict " : " ", name(id));
}

const placement* column_access::find(std::size_t container, const field& leaf) const {
  const auto found = placements_.find({container, &leaf});
  return found != placements_.end() ? found->second : nullptr;
}

bool column_access::is_array_of_values(column_id id) const {
  const column& whole = containers_[id.container].layout->columns[id.column];
  const placement& first = whole.parts.front();
  const scalar kind = first.leaf->type.kind;
  return !whole.interleaved && first.leaf->dimensions.empty() && !first.is_packed() &&
         kind != scalar::boolean && kind != scalar::f16;
}

/// Within a union, an object is aligned only as far as the union is, both here and in the record.
std::size_t column_access::alignment_of(const target& object) const {
  const field& leaf = *object.part->leaf;
  std::size_t bits = object.type->alignment | find(object.container, leaf)->alignment();
  if (leaf.is_bytes) {
    bits |= leaf.host_offset | containers_[object.container].layout->type->record_size();
    for (const dimension& each : leaf.dimensions) bits |= each.stride;
  }
  return std::size_t{1} << std::countr_zero(bits);
}

/// A `global uchar*` in parentheses.
std::string column_access::address(const target& object, const position& at, bool writes,
                                   column_uses& uses) {
  const placement& place = *find(object.container, *object.part->leaf);
  const bool adds_bytes = at.counts != position::counting::bytes && !at.byte.is_zero();
  return concat('(', column_bytes({object.container, place.column}, writes, uses), " + ",
                offset_call(object.container, place, at, uses),
                adds_bytes ? " + " + at.byte.operand() : "", ')');
}

std::string column_access::column_bytes(column_id id, bool writes, column_uses& uses) {
  uses[id] |= writes;
  return concat(is_array_of_values(id) ? concat('(', global_pointer("uchar", !writes), ')') : "",
                name(id));
}

std::string column_access::offset_call(std::size_t container, const placement& place,
                                       const position& at, column_uses& uses) {
  std::vector<std::string> arguments;
  if (at.counts == position::counting::apart) arguments.push_back(at.record.text());
  if (at.counts == position::counting::bytes) {
    arguments.push_back(at.byte.text());
  } else if (!place.leaf->dimensions.empty()) {
    arguments.push_back(at.element.text());
  }
  if (place.is_in_planes()) {
    uses.try_emplace({container, column_id::pitch});
    arguments.emplace_back(name({container, column_id::pitch}));
  }
  return concat(offset_function(container, place, at.counts), '(', join(arguments, ", "), ')');
}

/// An address may name a subscript several times, and a function evaluates it once.
std::string_view column_access::offset_function(std::size_t container, const placement& place,
                                                position::counting counts) {
  const field& leaf = *place.leaf;
  std::string_view& known = offsets_[{container, &leaf, counts}];
  if (!known.empty()) return known;
  std::string parameters = "size_t record";
  if (!leaf.dimensions.empty()) parameters += ", size_t element";
  std::string body;
  if (counts != position::counting::apart) {
    parameters = counts == position::counting::bytes ? "size_t byte" : "size_t index";
    if (counts == position::counting::bytes) {
      const std::size_t size = leaf.is_bytes ? leaf.size : device_size(leaf.type);
      body = concat("const size_t index = byte / ", size, ", within = byte % ", size, ";\n");
    }
    body +=
        concat("const size_t record = index / ", leaf.elements,
               leaf.dimensions.empty() ? "" : concat(", element = index % ", leaf.elements), ";\n");
  }
  known = names_.take(concat(container_name(container), '_', leaf.path, "_offset"));
  define(concat("size_t ", known, '(', parameters, place.is_in_planes() ? ", size_t pitch)" : ")"),
         concat(body, "return ", place.address_source("record", "element", "pitch"),
                counts == position::counting::bytes ? " + within;\n" : ";\n"));
  return known;
}

/// Through this type, memory may be reached that is also reached through others.
std::string column_access::aliasing_type(const std::string& type, std::size_t alignment) {
  const std::string wanted = concat("clsoa_", type, "_aligned_", alignment);
  std::string_view& known = shared_names_[wanted];
  if (known.empty()) {
    known = names_.take(wanted);
    types_ += concat("typedef ", type, " __attribute__((may_alias, aligned(", alignment, "))) ",
                     known, ";\n");
  }
  return std::string(known);
}

void column_access::define(std::string_view head, std::string_view body) {
  functions_ += concat("\nCLSOA_INLINE ", head, " {\n", indented(body), "}\n");
}

}  // namespace clsoa::detail::translation
