#include "codegen/struct_types.hpp"

#include "codegen/syntax.hpp"
#include "layout/fingerprint.hpp"
#include "schema/text.hpp"

#include <utility>

namespace clsoa::detail {
namespace {

std::string declarator(const node& member) {
  std::string text = member.name;
  for (const dimension& each : member.dimensions) text += concat('[', each.extent, ']');
  return text;
}

/// Equal for types that kernels cannot tell apart.
std::string signature_of(const node& type) {
  if (type.kind == shape_kind::container) return fingerprint(make_schema(*type.source->element));
  if (type.kind != shape_kind::record) return device_name(type.value);
  std::string text = "{";
  for (const node& member : type.members) {
    if (!has_visible_field(member)) continue;
    text += concat(signature_of(member), ' ', declarator(member), ';');
  }
  return text + '}';
}

std::string name_of(const node& record) {
  return holds_handles(record) && !record.type_name.empty() ? record.type_name + "_block"
                                                            : record.type_name;
}

}  // namespace

void struct_types::leave_to_source(const node& record) {
  if (record.kind == shape_kind::record) names_[record.type_name] = {};
  for (const node& member : record.members) leave_to_source(member);
}

void struct_types::claim(const node& record) {
  names_.try_emplace(name_of(record), entry{signature_of(record)});
}

std::string struct_types::spell(const node& record) {
  std::string members;
  for (const node& member : record.members) {
    if (!has_visible_field(member)) continue;
    members += concat(member_type(member), ' ', declarator(member), ";\n");
  }
  const std::string body = concat("{\n", indented(members), "}");

  claim(record);
  std::string name = name_of(record);
  entry& known = names_[name];
  if (name.empty() || known.signature != signature_of(record)) return "struct " + body;
  if (!std::exchange(known.defined, true)) {
    definitions_ += guarded(concat("TYPE_", name, '_', digest(known.signature)),
                            concat("typedef struct ", name, ' ', body, ' ', name, ";\n"));
  }
  return name;
}

std::string struct_types::take_definitions() { return std::exchange(definitions_, {}); }

std::string struct_types::member_type(const node& member) {
  if (member.kind == shape_kind::value) return private_type(member.value);
  if (member.kind == shape_kind::record) return spell(member);
  const bool read_only = member.source->read_only;
  if (member.kind == shape_kind::buffer)
    return global_pointer(device_name(member.value), read_only);
  const schema& records = make_schema(*member.source->element);
  if (records.is_value()) return global_pointer(records.display_name(), read_only);
  return view_type(records, read_only);
}

}  // namespace clsoa::detail
