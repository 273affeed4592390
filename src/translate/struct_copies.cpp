// The part of column_access that copies a struct or union between columns and private memory.
// The private side is found by its offsets, so these functions need none of the program's types.

#include "codegen/syntax.hpp"
#include "translate/column_access.hpp"

#include <bit>

namespace clsoa::detail::translation {
namespace {

/// The widest unit, up to 16 bytes, that divides both numbers.
std::size_t common_unit(std::size_t size, std::size_t alignment) {
  return std::size_t{1} << std::countr_zero(size | alignment | 16);
}

std::string unit_name(std::size_t bytes) {
  return bytes <= 4 ? unsigned_name(bytes) : concat("uint", bytes / 4);
}

std::string copy_statement(std::string_view in_column, std::string_view in_private, bool writes) {
  return writes ? concat(in_column, " = ", in_private, ";\n")
                : concat(in_private, " = ", in_column, ";\n");
}

std::string counted_loop(std::string_view counter, std::size_t count, std::string_view body) {
  return concat("for (size_t ", counter, " = 0; ", counter, " < ", count, "; ++", counter, ") {\n",
                indented(body), "}\n");
}

}  // namespace

std::string column_access::copy(const reference& object, const position& at,
                                std::string_view variable, column_uses& uses) {
  const target& to = object.to;
  const std::string bytes = concat("(CLSOA_BYTES(", variable, "), ");
  if (to.is_inner) {
    return concat(byte_copy_function(to.type->size, alignment_of(to), object.writes), bytes,
                  address(to, at, object.writes, uses), ')');
  }
  const function_with_columns& function = copy_function(to, object.writes);
  std::string call = concat(function.name, bytes, at.number(to).text());
  for (const auto& [id, writes] : function.uses) {
    uses[id] |= writes;
    call += concat(", ", name(id));
  }
  return call + ')';
}

const column_access::function_with_columns& column_access::copy_function(const target& object,
                                                                         bool writes) {
  function_with_columns& made = copies_[{object.container, object.part, writes}];
  if (!made.name.empty()) return made;
  const std::size_t elements = object.part->elements;
  std::string body = elements == 1 ? ""
                                   : concat("const size_t record = index / ", elements,
                                            ", element = index % ", elements, ";\n");
  // Padding comes last, since loading a three-lane vector overwrites its fourth lane.
  for (const field* const leaf : object.part->contents) {
    const placement* const place = find(object.container, *leaf);
    if (place != nullptr) body += copy_field(object, *place, writes, made.uses);
  }
  std::string parameters =
      concat("private uchar* object, size_t ", elements == 1 ? "record" : "index");
  for (const auto& [id, is_written] : made.uses)
    parameters += ",\n    " + declaration(id, is_written);
  const std::string& member = object.part->shape->name;
  made.name = names_.take(concat(writes ? "store_" : "load_", container_name(object.container),
                                 member.empty() ? "" : "_", member));
  define(concat("void ", made.name, '(', parameters, ')'), body);
  return made;
}

std::string column_access::copy_field(const target& object, const placement& place, bool writes,
                                      column_uses& uses) {
  const field& leaf = *place.leaf;
  const std::size_t repeats = leaf.elements / object.part->elements;
  position at{.record = index_text::index("record")};
  if (object.part->elements > 1) at.element = index_text::index("element") * repeats;
  if (repeats > 1) at.element = at.element + index_text::index("k");
  const std::string column = concat(column_bytes({object.container, place.column}, writes, uses),
                                    " + ", offset_call(object.container, place, at, uses));
  field within = leaf;
  within.host_offset -= object.part->host_offset;
  const std::string variable = concat(
      "object + ", repeats > 1 ? host_offset_source(within, "k") : concat(within.host_offset));

  std::string statement;
  if (leaf.is_bytes || leaf.type.kind == scalar::boolean || leaf.type.kind == scalar::f16) {
    statement = concat(byte_copy_function(leaf.size, place.alignment(), writes), '(', variable,
                       ", ", column, ");\n");
  } else {
    const std::string type = device_name(leaf.type);
    const std::size_t alignment = std::min(place.alignment(), device_size(leaf.type));
    statement =
        copy_statement(concat("(*(", global_pointer(aliasing_type(type, alignment), !writes), ")(",
                              column, "))", place.is_packed() ? ".xyz" : ""),
                       concat("*(private ", aliasing_type(type, 1), "*)(", variable, ')'), writes);
  }
  return repeats > 1 ? counted_loop("k", repeats, statement) : statement;
}

std::string_view column_access::byte_copy_function(std::size_t size, std::size_t alignment,
                                                   bool writes) {
  const std::size_t unit = common_unit(size, alignment);
  const std::string wanted = concat("clsoa_", writes ? "store_" : "load_", size, "_by_", unit);
  std::string_view& known = shared_names_[wanted];
  if (!known.empty()) return known;
  known = names_.take(wanted);
  const std::string statement = copy_statement(
      concat("((", global_pointer(aliasing_type(unit_name(unit), unit), !writes), ")column)[k]"),
      concat("((private ", aliasing_type(unit_name(unit), 1), "*)object)[k]"), writes);
  define(concat("void ", known, "(private uchar* object, ", global_pointer("uchar", !writes),
                " column)"),
         counted_loop("k", size / unit, statement));
  return known;
}

}  // namespace clsoa::detail::translation
