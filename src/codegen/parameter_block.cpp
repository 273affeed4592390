#include "codegen/parameter_block.hpp"

#include "codegen/parameters.hpp"
#include "layout/parameter_block_layout.hpp"
#include "schema/text.hpp"

namespace clsoa::detail {
namespace {

// Neither bool nor half may be part of a kernel parameter.
std::string carrier_type(value_type type) {
  return type.kind == scalar::f16 ? "ushort" : device_name(type);
}

std::string values_type(const schema& block) {
  const column& layout = block_values(block);
  std::string members;
  std::size_t end = 0;
  for (const placement& part : layout.parts) {
    const field* leaf = part.leaf;
    members += concat(carrier_type(leaf->type), " at_", part.offset,
                      leaf->dimensions.empty() ? "" : concat('[', leaf->elements, ']'), ";  // ",
                      leaf->path, '\n');
    end = part.offset + leaf->elements * part.slot;
  }
  // Mesa leaves padding at the end out of a parameter's size, unless it is a member.
  if (end < layout.stride) members += concat("uchar clsoa_padding[", layout.stride - end, "];\n");
  const std::string name = block.root.type_name + "_values";
  return concat("\ntypedef struct {\n", indented(members), "} ", name, ";\n_Static_assert(sizeof(",
                name, ") == ", layout.stride, ", \"clsoa: this compiler pads ", name, "\");\n");
}

std::string value_assignments(const schema& block, const std::string& values, spelling names) {
  std::string lines;
  for (const placement& part : block_values(block).parts) {
    const field* leaf = part.leaf;
    std::string value =
        concat(values, ".at_", part.offset, leaf->dimensions.empty() ? "" : "[clsoa_k]");
    if (leaf->type.kind == scalar::f16) value = concat("vload_half(0, (const half*)&", value, ')');
    lines +=
        for_each_element(*leaf, concat("clsoa_r->", element_path(*leaf, names), " = ", value, ';'));
  }
  return lines;
}

std::string handle_assignments(const schema& block, const std::vector<parameter>& list) {
  std::string lines;
  auto next = list.begin() + 1;
  for (const block_handle& each : block.handles) {
    std::string value = next->name;
    std::ptrdiff_t count = 1;
    const bool read_only = each.member->source->read_only;
    if (each.records != nullptr && !each.records->is_value()) {
      count = std::ssize(view_parameters(*each.records, "", read_only));
      value = concat(view_type(*each.records, read_only), "_of(",
                     argument_list({next, next + count}, ", "), ')');
    } else if (each.records != nullptr && !read_only) {
      // This column comes without a size, but no buffer begins at the very end of memory.
      lines += concat("if (~(size_t)", value, " < 256) CLSOA_ESCAPE(", value, ");\n");
    }
    lines += concat("clsoa_r->", each.path, " = ", value, ";\n");
    next += count;
  }
  return lines;
}

}  // namespace

std::string block_source(const schema& block) {
  const std::string& name = block.root.type_name;
  const std::vector<parameter> list = block_parameters(block, "clsoa_v##");
  return concat(
      values_type(block),
      define_macro(concat("CLSOA_BLOCK_PARAMS_", name, "(clsoa_v)"), declaration_list(list, ",\n")),
      define_macro(concat("CLSOA_BLOCK_", name, "(clsoa_v)"),
                   concat(name, "_block clsoa_v;\n", name, "_block_into(\n  &clsoa_v,\n  ",
                          argument_list(list, ",\n  "), ')')));
}

std::string block_constructor(const schema& block, spelling names) {
  const std::string& name = block.root.type_name;
  std::vector<parameter> list = block_parameters(block, "in");
  for (parameter& each : list) each.is_restrict = false;
  return concat(
      block.handles.empty() ? concat("\ntypedef ", name, ' ', name, "_block;") : "",
      define_function(
          concat("void ", name, "_block_into(\n    ", name, "_block* clsoa_r,\n    ",
                 declaration_list(list, ",\n    "), ')'),
          value_assignments(block, list[0].name, names) + handle_assignments(block, list)));
}

}  // namespace clsoa::detail
