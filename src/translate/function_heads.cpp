#include "translate/function_heads.hpp"

#include "schema/text.hpp"
#include "source/keywords.hpp"

#include <algorithm>
#include <set>

namespace clsoa::detail::translation {
namespace {

using source::keyword;

/// The result's type, without what says how the function is linked or inlined.
std::string result_type(const source::translation_unit& unit, source::token_range before_name) {
  std::vector<std::string_view> words;
  for (std::size_t at = before_name.first; at < before_name.end; ++at) {
    const keyword meaning = keyword_of(unit.text.tokens[at]);
    if (meaning == keyword::attribute) {
      at = unit.partners[at + 1];
    } else if (meaning != keyword::ignored && meaning != keyword::kernel) {
      words.push_back(unit.text.tokens[at].text);
    }
  }
  return join(words, " ");
}

/// A container's columns are null if it is empty, so any of them tells.
std::string first_index(const rewriting_context& context, std::size_t container,
                        column_uses& uses) {
  if (!context.containers_tested_for_null.contains(container)) return "0";
  auto used = uses.lower_bound({container, 0});
  if (used == uses.end() || used->first.container != container) {
    used = uses.try_emplace({container, 0}).first;
  }
  return concat(context.columns.name(used->first), " ? 0 : CLSOA_NULL");
}

std::string index_declarations(const rewriting_context& context, column_uses& uses) {
  std::string lines;
  const traced_function& kernel = context.kernel;
  for (std::size_t nth = 0; nth < kernel.defined->type->parameters.size(); ++nth) {
    if (!kernel.variables[nth]) continue;
    const std::size_t container = kernel.variables[nth]->container;
    const source::local_variable& parameter = kernel.body->variables[nth];
    if (!parameter.is_modified && !context.containers_tested_for_null.contains(container)) continue;
    lines += concat("\n  clsoa_index ", parameter.name, " = ",
                    first_index(context, container, uses), ';');
  }
  return lines;
}

std::string escapes_of(const rewriting_context& context, const column_uses& uses) {
  std::string lines;
  for (const auto& [id, writes] : uses) {
    if (!writes) continue;
    const std::string_view name = context.columns.name(id);
    if (lines.empty()) lines = concat("\n  if (CLSOA_NEVER(", name, ")) {");
    lines += concat("\n    CLSOA_ESCAPE(", name, ");");
  }
  return lines.empty() ? lines : lines + "\n  }";
}

}  // namespace

void rewrite_helper_head(const rewriting_context& context, const traced_function& traced,
                         name_pool& names, rewritten_function& helper) {
  const source::translation_unit& unit = context.program.unit();
  const source::function& defined = *traced.defined;
  const std::vector<source::parameter>& parameters = defined.type->parameters;
  const std::size_t name = parameters.front().tokens.first - 2;
  if (unit.text.tokens[name] != defined.name) {
    refuse(unit.text.tokens[name], "the function's declaration is not understood");
  }
  std::string_view container;
  for (std::size_t nth = 0; nth < parameters.size(); ++nth) {
    const std::optional<target>& to = traced.variables[nth];
    if (!to) continue;
    if (container.empty()) container = context.columns.container_name(to->container);
    helper.edits.replace(parameters[nth].tokens, concat("clsoa_index ", parameters[nth].name));
  }
  helper.name = names.take(concat(defined.name, "_in_", container));
  helper.edits.replace(
      {defined.head.first, name + 1},
      concat("CLSOA_INLINE ",
             traced.result ? "clsoa_index" : result_type(unit, {defined.head.first, name}), ' ',
             helper.name));
  std::string columns;
  for (const auto& [id, writes] : helper.uses) {
    columns += ",\n    " + context.columns.declaration(id, writes);
  }
  helper.edits.replace({parameters.back().tokens.end, defined.head.end}, columns + ')');
}

std::vector<translated_parameter> rewrite_kernel_head(const rewriting_context& context,
                                                      bool may_synchronize,
                                                      rewritten_function& kernel) {
  const source::function& defined = *kernel.defined;
  const std::string indices = index_declarations(context, kernel.uses);
  kernel.edits.replace(
      defined.body.first,
      concat('{', indices, may_synchronize ? escapes_of(context, kernel.uses) : ""));

  std::vector<translated_parameter> result;
  std::set<std::size_t> passed;
  for (std::size_t nth = 0; nth < defined.type->parameters.size(); ++nth) {
    const source::token_range tokens = defined.type->parameters[nth].tokens;
    const std::size_t before = result.size();
    const std::optional<target>& to = context.kernel.variables[nth];
    std::vector<std::string> columns;
    if (!to) {
      result.push_back({parameter_role::original, nth});
    } else if (passed.insert(to->container).second) {
      const auto end = kernel.uses.upper_bound({to->container, column_id::pitch});
      for (auto used = kernel.uses.lower_bound({to->container, 0}); used != end; ++used) {
        const auto& [id, writes] = *used;
        columns.push_back(context.columns.declaration(id, writes, true));
        result.push_back(
            id.column == column_id::pitch
                ? translated_parameter{parameter_role::pitch, nth}
                : translated_parameter{parameter_role::column, nth, id.column, writes});
      }
    }
    if (to) kernel.edits.replace(tokens, join(columns, ",\n    "));
    const bool needs_comma = before > 0 && result.size() > before;
    if (nth > 0 && !needs_comma) kernel.edits.replace(tokens.first - 1, "");
  }
  return result;
}

}  // namespace clsoa::detail::translation
