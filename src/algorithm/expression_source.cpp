#include "algorithm/expression_source.hpp"

#include "algorithm/algorithm_context.hpp"
#include "algorithm/column_copies.hpp"
#include "algorithm/field_uses.hpp"
#include "codegen/struct_types.hpp"
#include "codegen/syntax.hpp"
#include "codegen/value_access.hpp"
#include "kernels/column_slots.hpp"
#include "kernels/copy_if_nvidia.hpp"
#include "kernels/expression.hpp"
#include "kernels/group_chain_nvidia.hpp"
#include "schema/declared_members.hpp"
#include "schema/names.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace clsoa::detail::algorithm {
namespace {

void check_names(std::span<const named_value> values) {
  std::set<std::string_view> seen;
  for (const named_value& each : values) {
    const std::string& name = each.name;
    if (!is_identifier(name) || is_reserved(name) || name == "r" || name.starts_with("clsoa_")) {
      throw error(
          concat("arg(", in_quotes(name),
                 "): the name must be an identifier other than r and OpenCL C's own words"));
    }
    if (!seen.insert(name).second) throw error(concat("arg(", in_quotes(name), ") is given twice"));
  }
}

/// The text works on a copy of each field, so it would not see a write through another member of
/// the same union.
void refuse_shared_bytes(const schema& record, const std::vector<field_use>& uses) {
  for (std::size_t written = 0; written < uses.size(); ++written) {
    for (std::size_t other = 0; uses[written].may_write && other < uses.size(); ++other) {
      const field& a = record.fields[written];
      const field& b = record.fields[other];
      if (other == written || !uses[other].named || !share_bytes(a, b)) continue;
      throw error(concat(
          "the text may write ", record.display_name(a), " and names ", record.display_name(b),
          ", which shares its bytes; name one member of a union, or write a kernel"));
    }
  }
}

/// Unrolled, the loads of elements that the text does not use are dropped.
std::string each_element(const field& leaf, std::string_view statement) {
  constexpr std::size_t most_unrolled = 64;
  const bool unrolls = !leaf.dimensions.empty() && leaf.elements <= most_unrolled;
  return concat(unrolls ? "#pragma unroll\n" : "", for_each_element(leaf, statement));
}

std::string member_of(std::string_view variable, const field& leaf) {
  return concat(variable, leaf.route.empty() ? "" : ".", element_path(leaf, spelling::generated));
}

std::string record_type(const schema& record) {
  if (record.is_value()) {
    return concat("typedef ", private_type(record.root.value), " clsoa_record;\n");
  }
  if (!has_visible_field(record.root))
    return "typedef struct { char clsoa_unused; } clsoa_record;\n";
  struct_types structs;
  const std::string name = structs.spell(record.root);
  // Otherwise clang takes (&r.pos.x)[k] for x alone, and drops the loads of y and z.
  return concat(structs.take_definitions(), "typedef ", name,
                " __attribute__((may_alias)) clsoa_record;\n");
}

std::string value_declaration(const named_value& value) {
  return value.is_buffer ? global_pointer(device_name(value.type), value.read_only) + " const"
                         : "const " + private_type(value.type);
}

/// Defines CLSOA_PARAMETERS(qualifier) and CLSOA_ARGUMENTS. Only kernels pass `restrict`: inlining
/// a function that has it leaves an intrinsic that Oclgrind cannot run.
std::string parameter_macros(const expression_source& source, std::span<const named_value> values) {
  // A buffer might be one of the columns.
  const bool may_alias = std::ranges::any_of(values, &named_value::is_buffer);
  std::string parameters = "ulong clsoa_pitch";
  std::string arguments = "clsoa_pitch";
  const auto add = [&](const std::string& type, const std::string& name) {
    parameters += concat(", ", type, ' ', name);
    arguments += concat(", ", name);
  };
  const auto add_pointer = [&](bool writes, const std::string& name) {
    add(concat(global_pointer("uchar", !writes), may_alias ? "" : " qualifier"), name);
  };
  for (const column_use& use : source.uses.span().first(source.direct_columns)) {
    add_pointer(use.writes(), concat("clsoa_column", use.column));
  }
  if (source.direct_columns < source.uses.size()) add_pointer(true, "clsoa_copies");
  for (std::size_t index = 0; index < values.size(); ++index) {
    add(value_declaration(values[index]), concat("clsoa_value", index));
  }
  return define("CLSOA_PARAMETERS(qualifier)", parameters) + define("CLSOA_ARGUMENTS", arguments);
}

/// Declares the columns that lie in the buffer of copies.
std::string copied_columns(const device_layout& layout, const expression_source& source) {
  std::string lines;
  std::size_t bytes_per_record = 0;
  for (const column_use& use : source.uses.span().subspan(source.direct_columns)) {
    lines += concat("global uchar* const clsoa_column", use.column,
                    " = clsoa_copies + clsoa_copy_pitch * ", bytes_per_record, ";\n");
    bytes_per_record += layout.columns[use.column].bytes_per_record();
  }
  if (lines.empty()) return lines;
  constexpr std::size_t step = column_copies::records_step;
  return concat("const ulong clsoa_copy_pitch = (clsoa_pitch + ", step - 1, ") / ", step, " * ",
                step, ";\n", lines);
}

/// The names that the text can use, but for `r`.
std::string named_constants(std::span<const named_value> values) {
  std::string lines;
  for (std::size_t index = 0; index < values.size(); ++index) {
    lines += concat(value_declaration(values[index]), ' ', values[index].name, " = clsoa_value",
                    index, ";\n");
  }
  const bool is_taken = std::ranges::find(values, "i", &named_value::name) != values.end();
  return is_taken ? lines : lines + "const ulong i = clsoa_i;\n";
}

std::string kernel_text(expression_form form) {
  if (form.is != expression_form::kind::filter) return std::string(kernels::expression);
  return concat(kernels::group_chain_nvidia, kernels::column_slots, kernels::copy_if_nvidia);
}

}  // namespace

expression_source generate_expression(const schema& record, const device_layout& layout,
                                      const expression& given, expression_form form,
                                      std::size_t most_pointers) {
  check_names(given.values);
  const std::vector<field_use> field_uses = find_field_uses(record, given.text);
  const bool is_statements = form.is == expression_form::kind::statements;
  if (is_statements) refuse_shared_bytes(record, field_uses);
  const std::string_view variable = is_statements ? "r" : "clsoa_r";

  expression_source result;
  std::map<std::size_t, bool> writes_column;
  std::string loads;
  std::string stores;
  for (std::size_t index = 0; index < field_uses.size(); ++index) {
    if (!field_uses[index].named) continue;
    const field& leaf = record.fields[index];
    const std::string member = member_of(variable, leaf);
    const placement at = layout.place(leaf);
    const std::string address = concat("clsoa_column", at.column, " + ",
                                       at.address_source("clsoa_i", "clsoa_k", "clsoa_pitch"));
    loads += each_element(leaf, concat(member, " = ", read_value(at, address), ';'));
    const bool writes = is_statements && field_uses[index].may_write;
    if (writes) stores += each_element(leaf, write_value(at, address, member));
    writes_column[at.column] |= writes;
    if (!leaf.dimensions.empty()) result.loop_turns += leaf.elements * (writes ? 2 : 1);
  }
  for (const auto& [column, writes] : writes_column) {
    result.uses.push_back({column, writes ? access_mode::write : access_mode::read});
  }
  result.direct_columns =
      result.uses.size() <= most_pointers ? result.uses.size() : most_pointers - 1;

  std::string returned = "void";
  std::string opening = "#define return goto clsoa_done\n{\n";
  std::string closing = concat(";}\n#undef return\nclsoa_done:;\n", stores);
  if (!is_statements) {
    const bool is_condition = form.is != expression_form::kind::value;
    const bool is_bool = is_condition || form.result == value_type{scalar::boolean, 1};
    returned = is_bool ? "bool" : private_type(form.result);
    // Being const, it makes an error of = written for ==.
    opening = "const clsoa_record r = clsoa_r;\nreturn (\n";
    closing = ");\n";
    result.definitions = is_condition ? define("CLSOA_CONDITION") + define("CLSOA_SUM", "uint")
                                      : define("CLSOA_VALUE", private_type(form.result));
  }
  result.before = concat(
      "#pragma clang diagnostic error \"-Wincompatible-pointer-types-discards-qualifiers\"\n",
      "#pragma clang diagnostic error \"-Warray-bounds\"\n", record_type(record),
      parameter_macros(result, given.values), "CLSOA_INLINE ", returned,
      " clsoa_visit(ulong clsoa_i, CLSOA_PARAMETERS()) {\nclsoa_record ", variable, ";\n",
      copied_columns(layout, result), loads, named_constants(given.values), opening);
  // The blank line is for a text that ends in a backslash.
  result.after = concat("\n\n", closing, "}\n", kernel_text(form));
  return result;
}

}  // namespace clsoa::detail::algorithm
