#include "codegen/adopt.hpp"

#include "codegen/syntax.hpp"
#include "schema/names.hpp"
#include "schema/text.hpp"

#include <vector>

namespace clsoa::detail {
namespace {

// The comma drops the address space, which would make every type differ.
std::string type_of(const std::string& object) {
  return concat("__typeof__(((void)0, ", object, "))");
}

std::string has_type(const std::string& object, const node& member) {
  const value_type type = member.value;
  std::vector<std::string> accepted{private_type(type)};
  if (type.lanes == 1) {
    if (type.kind == scalar::boolean) accepted.emplace_back("bool");
    // The two compilers choose the sign of an enum each for itself.
    if (member.source->is_enum) {
      accepted.push_back(accepted[0].starts_with('u') ? accepted[0].substr(1) : 'u' + accepted[0]);
    }
    // A plain char is signed on some hosts and not on others.
    if (type.kind == scalar::i8) accepted.emplace_back("signed char");
    if (type.kind == scalar::u8 && !std::is_signed_v<char>) accepted.emplace_back("char");
  }
  for (std::string& name : accepted) {
    name = concat("__builtin_types_compatible_p(", type_of(object), ", ", name, ')');
  }
  return join(accepted, " || ");
}

std::string require(const std::string& condition, const std::string& complaint) {
  return concat("_Static_assert(", condition, ",\n  ", string_literal("clsoa: " + complaint),
                ");\n");
}

/// `object` is an expression of the source's type; `label` is its name in messages.
std::string check_members(const node& record, const std::string& object, const std::string& label) {
  std::string lines;
  for (const node& member : record.members) {
    if (!has_visible_field(member)) continue;
    const std::string& name = is_reserved(member.host_name) ? member.name : member.host_name;
    const std::string member_label = concat(label, "::", name);
    std::string element = concat(object, '.', name);
    for (const dimension& each : member.dimensions) {
      lines += require(concat("sizeof(", element, ") == ", each.extent, " * sizeof(", element,
                              "[0]) && !__builtin_types_compatible_p(__typeof__(", element, "), ",
                              type_of(element), ')'),
                       concat(member_label, " is an array of ", each.extent,
                              " on the host, but not in this source"));
      element += "[0]";
    }
    lines += member.kind == shape_kind::record
                 ? check_members(member, element, member_label)
                 : require(has_type(element, member),
                           concat(member_label, " is ", private_type(member.value),
                                  " on the host, but not in this source"));
  }
  return lines;
}

/// A further member in the source would be loaded from nowhere. Without inner braces, each scalar
/// or vector takes one initialiser whatever the order, so such a member leaves the last one
/// without.
std::string check_member_count(const schema& record) {
  std::string zeros = "0";
  for (const field& leaf : record.fields) {
    for (std::size_t k = 0; k < leaf.elements && !leaf.hidden; ++k) zeros += ", 0";
  }
  return concat("(void)(struct { ", record.root.type_name,
                " record; int member_that_the_host_lacks; }){", zeros, "};\n");
}

}  // namespace

std::string adoption_checks(const schema& record) {
  const std::string& name = record.root.type_name;
  return concat(
      R"cl(_Pragma("clang diagnostic push")
_Pragma("clang diagnostic ignored \"-Wmissing-braces\"")
_Pragma("clang diagnostic error \"-Wmissing-field-initializers\""))cl",
      define_function(concat("void ", name, "_check(", name, " clsoa_r)"),
                      check_members(record.root, "clsoa_r", name) + check_member_count(record)),
      "_Pragma(\"clang diagnostic pop\")\n");
}

}  // namespace clsoa::detail
