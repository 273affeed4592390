#include "codegen/array_checks.hpp"

#include "codegen/syntax.hpp"
#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"

#include <set>

namespace clsoa::detail {
namespace {

// PoCL renames each built-in with a macro, so there the new name is wrapped.
std::string checked_call(const std::string& name, std::string_view parameters,
                         std::string_view checks) {
  const std::string_view arguments = parameters.substr(0, parameters.find("..."));
  const auto wrap = [&](const std::string& called) {
    return define_macro(concat(called, '(', parameters, ')'),
                        concat('(', checks, ", ", called, '(', arguments, "))"));
  };
  return concat("#ifdef ", name, '\n', wrap("_cl_" + name), "#else\n", wrap(name), "#endif\n");
}

// A vector literal in braces would count as several arguments; the pointer is the last. SOA_AT is
// not checked, since one record's elements do lie side by side. NVIDIA takes a variadic macro
// only if its arguments have a name.
std::string checked_vectors(std::string_view stem, std::string_view suffix = "") {
  std::string text;
  for (const int lanes : {2, 3, 4, 8, 16}) {
    text += checked_call(concat(stem, lanes, suffix), "all...", "CLSOA_REQUIRE_ARRAY(1, 0, (all))");
  }
  return text;
}

std::string checked_copies() {
  constexpr std::string_view both =
      "CLSOA_REQUIRE_ARRAY(1, 1, (to)), CLSOA_REQUIRE_ARRAY(1, 1, (from))";
  return checked_call("async_work_group_copy", "to, from, count, event", both) +
         checked_call("async_work_group_strided_copy", "to, from, count, stride, event", both) +
         checked_vectors("vload") + checked_vectors("vstore");
}

std::string checked_halves() {
  constexpr std::string_view unless_first = "CLSOA_REQUIRE_ARRAY(CLSOA_MAY_BE_NONZERO(k), 0, (p))";
  std::string text = checked_call("vload_half", "k, p", unless_first) +
                     checked_vectors("vload_half") + checked_vectors("vloada_half");
  for (const char* rounding : {"", "_rte", "_rtz", "_rtp", "_rtn"}) {
    text += checked_call(concat("vstore_half", rounding), "value, k, p", unless_first) +
            checked_vectors("vstore_half", rounding) + checked_vectors("vstorea_half", rounding);
  }
  return text;
}

}  // namespace

std::string interleaved_type(const schema& record, const field& leaf) {
  const placement at = traits_layout(record).place(leaf);
  // A packed field has no address.
  return at.stride != at.slot && !at.is_packed() ? "clsoa_interleaved_" + device_name(leaf.type)
                                                 : "";
}

std::string array_checks(const schema& record) {
  std::set<std::string> parts;
  for (const field& leaf : record.fields) {
    const std::string type = interleaved_type(record, leaf);
    if (leaf.hidden || type.empty()) continue;
    parts.insert(guarded(
        type, concat("typedef ", device_name(leaf.type),
                     " __attribute__((aligned(CLSOA_INTERLEAVED_ALIGNMENT))) ", type, ";\n")));
    parts.insert(guarded("CHECKED_COPIES", checked_copies()));
    if (leaf.type.kind == scalar::f16) parts.insert(guarded("CHECKED_HALVES", checked_halves()));
  }
  return join(parts, "");
}

}  // namespace clsoa::detail
