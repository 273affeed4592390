#include "codegen/view.hpp"

#include "codegen/array_checks.hpp"
#include "codegen/parameters.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"

#include <set>
#include <span>

namespace clsoa::detail {
namespace {

placement place_of(const schema& record, const field& leaf) {
  return traits_layout(record).place(leaf);
}

bool is_interleaved(const schema& record, const placement& at) {
  return traits_layout(record).columns[at.column].interleaved;
}

std::string pointee_of(const placement& at) {
  return (at.is_packed() ? "clsoa_packed_" : "") + device_name(at.leaf->type);
}

/// The lines that `line_for(field, view member)` gives for each pointer in a view.
template <class Line>
std::string for_each_pointer(const schema& record, Line line_for) {
  std::string lines;
  for (const field& leaf : record.fields) {
    if (leaf.hidden) continue;
    if (traits_layout(record).is_plain(leaf)) lines += line_for(leaf, leaf.path);
    lines += line_for(leaf, "clsoa_base." + leaf.path);
  }
  return lines;
}

std::string packed_types(const schema& record) {
  std::set<std::string> definitions;
  for (const field& leaf : record.fields) {
    const placement at = place_of(record, leaf);
    if (!at.is_packed()) continue;
    definitions.insert(guarded(
        pointee_of(at), concat("typedef ", device_name(leaf.type), " __attribute__((aligned(",
                               size_of(leaf.type.kind), "))) ", pointee_of(at), ";\n")));
  }
  return join(definitions, "");
}

std::string layout_type(const schema& record) {
  const std::string members = mirror_members(record, [&](const field& leaf) {
    const placement at = place_of(record, leaf);
    const std::string marked = interleaved_type(record, leaf);
    const std::string facts =
        concat(at.stride, ", ", at.is_packed(), ", ", marked.empty() ? pointee_of(at) : marked);
    return leaf.dimensions.empty() ? concat("CLSOA_FIELD_LAYOUT(", facts, ')')
                                   : concat("CLSOA_ARRAY_LAYOUT(", facts, ", ", at.slot, ", ",
                                            is_interleaved(record, at), ')');
  });
  return concat("\ntypedef struct {\n", indented(members), "} ", record.root.type_name,
                "_layout;\n");
}

std::string view_definition(const schema& record, bool read_only) {
  const auto pointer = [&](const field& leaf) {
    return global_pointer(pointee_of(place_of(record, leaf)), read_only);
  };
  const auto if_plain = [&](const field& leaf) {
    return traits_layout(record).is_plain(leaf) ? pointer(leaf) : "";
  };
  return concat("\ntypedef struct {\n",
                indented(concat(mirror_members(record, if_plain), "ulong size;\n",
                                "// For SOA_FIELD and SOA_AT:\n", "struct {\n",
                                indented(mirror_members(record, pointer)), "} clsoa_base;\n",
                                "ulong clsoa_pitch;\n", "global const ", record.root.type_name,
                                "_layout* clsoa_layout;\n")),
                "} ", view_type(record, read_only), ";\n");
}

std::string new_view(const schema& record, bool read_only, std::string_view size,
                     std::string_view pitch, std::string_view pointers) {
  return concat(view_type(record, read_only), " clsoa_r;\nclsoa_r.size = ", size,
                ";\nclsoa_r.clsoa_pitch = ", pitch, ";\nclsoa_r.clsoa_layout = 0;\n", pointers,
                "return clsoa_r;\n");
}

/// No container has this size.
std::string escapes(const parameter& size, std::span<const parameter> columns) {
  std::string lines;
  for (const parameter& each : columns) lines += concat("CLSOA_ESCAPE(", each.name, ");\n");
  return concat("if (", size.name, " == ULONG_MAX) {\n", indented(lines), "}\n");
}

std::string constructor(const schema& record, bool read_only) {
  std::vector<parameter> list = view_parameters(record, "in", read_only);
  for (parameter& each : list) each.is_restrict = false;
  const std::size_t first_column = list.size() - traits_layout(record).visible_columns;
  const std::string pointers =
      for_each_pointer(record, [&](const field& leaf, const std::string& member) {
        const placement at = place_of(record, leaf);
        const std::string& column = list[first_column + at.column].name;
        return concat("clsoa_r.", member, " = ",
                      is_interleaved(record, at) || at.is_packed()
                          ? concat('(', global_pointer(pointee_of(at), read_only), ")(", column,
                                   " + ", at.offset, ')')
                          : column,
                      ";\n");
      });
  const std::string type = view_type(record, read_only);
  return define_function(
      concat(type, ' ', type, "_of(\n    ", declaration_list(list, ",\n    "), ')'),
      (read_only ? "" : escapes(list[0], std::span(list).subspan(first_column))) +
          new_view(record, read_only, list[0].name,
                   traits_layout(record).has_planes ? list[1].name : "0", pointers));
}

std::string as_const(const schema& record) {
  const std::string head =
      concat(view_type(record, true), ' ', record.root.type_name, "_as_const(");
  const std::string pointers =
      for_each_pointer(record, [](const field&, const std::string& member) {
        return concat("clsoa_r.", member, " = clsoa_v.", member, ";\n");
      });
  return define_function(concat(head, view_type(record, false), " clsoa_v)"),
                         new_view(record, true, "clsoa_v.size", "clsoa_v.clsoa_pitch", pointers)) +
         define_function(concat(head, view_type(record, true), " clsoa_v)"), "return clsoa_v;\n");
}

// It makes a new view, since llvmpipe miscompiles changes to a struct that was passed by value.
std::string slice(const schema& record, bool read_only) {
  const std::string pointers =
      for_each_pointer(record, [&](const field& leaf, const std::string& member) {
        return concat("clsoa_r.", member, " = ",
                      traits_layout(record).is_plain(leaf)
                          ? concat("clsoa_v.", member, " + clsoa_first")
                          : concat("CLSOA_POINTER(clsoa_v, ", leaf.path, ", clsoa_first * ",
                                   place_of(record, leaf).stride, ')'),
                      ";\n");
      });
  const std::string type = view_type(record, read_only);
  return define_function(
      concat(type, ' ', record.root.type_name, "_slice(", type,
             " clsoa_v, ulong clsoa_first, ulong clsoa_count)"),
      new_view(record, read_only, "min(clsoa_count, sub_sat(clsoa_v.size, clsoa_first))",
               "clsoa_v.clsoa_pitch", pointers));
}

std::string macros(const schema& record, bool read_only) {
  const std::string prefix = read_only ? "CLSOA_CONST_" : "CLSOA_";
  const std::string type = view_type(record, read_only);
  const std::vector<parameter> list = view_parameters(record, "clsoa_v##", read_only);
  return concat('\n',
                define_macro(concat(prefix, "PARAMS_", record.root.type_name, "(clsoa_v)"),
                             declaration_list(list, ",\n")),
                define_macro(concat(prefix, "VIEW_", record.root.type_name, "(clsoa_v)"),
                             concat(type, " clsoa_v = ", type, "_of(\n  ",
                                    argument_list(list, ",\n  "), ')')));
}

std::string column_element(const field& leaf) {
  return leaf.dimensions.empty() ? concat("SOA_FIELD(clsoa_v, ", leaf.path, ", clsoa_i)")
                                 : concat("SOA_AT(clsoa_v, ", leaf.path, ", clsoa_i, clsoa_k)");
}

}  // namespace

std::string view_source(const schema& record) {
  std::string text = packed_types(record) + array_checks(record) + layout_type(record);
  for (const bool read_only : {false, true}) {
    text += concat(view_definition(record, read_only), macros(record, read_only),
                   constructor(record, read_only), slice(record, read_only));
  }
  const std::string& name = record.root.type_name;
  return concat(text, as_const(record), '\n',
                define_macro(name + "_load(clsoa_v, clsoa_i)",
                             concat("CLSOA_LOAD(", name, ", clsoa_v, clsoa_i)")));
}

std::string record_functions(const schema& record, spelling names) {
  std::string loads;
  std::string stores;
  for (const field& leaf : record.fields) {
    if (leaf.hidden) continue;
    const std::string member = element_path(leaf, names);
    const std::string element = column_element(leaf);
    // Without cl_khr_fp16, a half can only be reached through these two functions.
    const bool is_half = leaf.type.kind == scalar::f16;
    loads += for_each_element(
        leaf, is_half ? concat("clsoa_r->", member, " = vload_half(0, &", element, ");")
                      : concat("clsoa_r->", member, " = ", element, ';'));
    stores += for_each_element(
        leaf, is_half ? concat("vstore_half(clsoa_r.", member, ", 0, &", element, ");")
                      : concat(element, " = clsoa_r.", member, ';'));
  }
  const std::string& name = record.root.type_name;
  return define_function(concat("void ", name, "_load_into(", name, "* clsoa_r, ",
                                view_type(record, true), " clsoa_v, size_t clsoa_i)"),
                         loads) +
         define_function(concat(name, ' ', name, "_loaded(", view_type(record, true),
                                " clsoa_v, size_t clsoa_i)"),
                         concat(name, " clsoa_r;\n", name,
                                "_load_into(&clsoa_r, clsoa_v, clsoa_i);\nreturn clsoa_r;\n")) +
         define_function(concat("void ", name, "_store(", view_type(record, false),
                                " clsoa_v, size_t clsoa_i, ", name, " clsoa_r)"),
                         stores);
}

}  // namespace clsoa::detail
