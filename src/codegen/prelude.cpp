#include "codegen/prelude.hpp"

#include "codegen/adopt.hpp"
#include "codegen/parameter_block.hpp"
#include "codegen/parameters.hpp"
#include "codegen/struct_types.hpp"
#include "codegen/syntax.hpp"
#include "codegen/view.hpp"
#include "kernels/prelude.hpp"
#include "layout/fingerprint.hpp"
#include "schema/names.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>

namespace clsoa::detail {
namespace {

std::string naming_advice(const schema& type) {
  return traits_line(type.display_name(), "auto name = \"...\"");
}

void add(std::vector<prelude_type>& list, prelude_type entry) {
  const schema& type = *entry.type;
  if (type.is_value()) return;  // It binds to a plain pointer.
  if (!has_visible_field(type.root)) {
    throw error(concat("clsoa cannot see the members of ", type.display_name(),
                       ", so it has no SOA_PARAMS. Bind it to a plain pointer to a struct, with no "
                       "type in build<...>; or list its members with BOOST_HANA_ADAPT_STRUCT"));
  }
  if (type.root.type_name.empty()) {
    throw error(concat(type.display_name(), " needs a name for kernels to know it by; add",
                       naming_advice(type)));
  }
  if (entry.adopted && !type.handles.empty()) {
    throw error(concat("adopt<", type.display_name(),
                       ">: a block that holds buffers cannot be shared with a kernel's source; "
                       "let the prelude define it"));
  }
  const auto same_name = std::find_if(list.begin(), list.end(), [&](const prelude_type& other) {
    return other.type->root.type_name == type.root.type_name;
  });
  if (same_name == list.end()) {
    list.push_back(entry);
  } else if (fingerprint(*same_name->type) != fingerprint(type)) {
    throw error(concat(same_name->type->display_name(), " and ", type.display_name(),
                       " are both called ", type.root.type_name, " in kernels; add",
                       naming_advice(type)));
  }
}

std::string source_for(prelude_type entry, struct_types& structs) {
  const schema& type = *entry.type;
  const std::string& name = type.root.type_name;
  const bool is_record = type.handles.empty();
  const spelling names = entry.adopted ? spelling::adopted : spelling::generated;

  std::string definitions;
  if (!entry.adopted) {
    if (structs.spell(type.root).starts_with("struct {")) {
      throw error(concat(name,
                         " is part of an adopted record, so the source defines it; build "
                         "with clsoa::adopt<",
                         type.display_name(), '>'));
    }
    definitions = structs.take_definitions();
  }
  std::string functions =
      (is_record ? record_functions(type, names) : "") + block_constructor(type, names);
  if (entry.adopted) {
    // It ends in a declaration that takes the semicolon after SOA_ADOPT(...).
    functions = define_macro("CLSOA_ADOPT_" + name,
                             concat(adoption_checks(type), functions, "struct clsoa_adopted"));
  }
  return definitions +
         guarded(concat(name, '_', fingerprint(type)),
                 concat(is_record ? view_source(type) : "", block_source(type), functions));
}

}  // namespace

std::vector<prelude_type> prelude_contents(std::span<const prelude_type> types) {
  std::vector<prelude_type> result;
  for (const prelude_type& entry : types) add(result, entry);
  for (const prelude_type& entry : types) {
    for (const block_handle& each : entry.type->handles) {
      if (each.records != nullptr) add(result, {each.records});
    }
  }
  std::stable_partition(result.begin(), result.end(),
                        [](const prelude_type& entry) { return entry.type->handles.empty(); });
  return result;
}

std::string first_double(const schema& type) {
  for (const field& leaf : type.fields) {
    if (leaf.type.kind == scalar::f64) return type.display_name(leaf);
  }
  for (const block_handle& each : type.handles) {
    const value_type held = each.records != nullptr ? each.records->root.value : each.member->value;
    if (held.kind == scalar::f64) return concat(type.display_name(), "::", each.path);
  }
  return {};
}

std::string prelude_source(std::span<const prelude_type> types) {
  const std::vector<prelude_type> contents = prelude_contents(types);
  std::string text(kernels::prelude);
  struct_types structs;
  bool uses_double = false;
  for (const prelude_type& entry : contents) {
    if (entry.adopted) structs.leave_to_source(entry.type->root);
    structs.claim(entry.type->root);
    uses_double = uses_double || !first_double(*entry.type).empty();
  }
  if (uses_double) text += "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  for (const prelude_type& entry : contents) text += source_for(entry, structs);
  // Whatever the user appends is numbered from 1.
  return text + "\n#line 1\n";
}

std::string parameter_list_source(const schema& record, std::string_view name) {
  if (!is_identifier(name)) throw error(concat(in_quotes(name), " cannot name a kernel parameter"));
  if (record.is_value()) return concat(global_pointer(record.display_name(), false), ' ', name);
  return declaration_list(view_parameters(record, name, false), ",\n");
}

}  // namespace clsoa::detail
