#include "translate/translate.hpp"

#include "kernels/translated.hpp"
#include "schema/text.hpp"
#include "source/declared_schema.hpp"
#include "translate/function_heads.hpp"
#include "translate/private_pointers.hpp"
#include "translate/program_writer.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace clsoa::detail {
namespace translation {
namespace {

struct bound_parameters {
  std::vector<container_columns> containers;
  pointer_targets arguments;
};

bound_parameters bind_parameters(program_index& program, const source::function& kernel,
                                 std::span<const record_parameter> records) {
  const std::vector<source::parameter>& parameters = kernel.type->parameters;
  const source::token& where = program.token(kernel.head.first);
  std::map<std::size_t, const record_parameter*> in_order;
  for (const record_parameter& each : records) in_order[each.index] = &each;

  bound_parameters result{{}, pointer_targets(parameters.size())};
  std::map<std::size_t, std::size_t> numbers;
  for (const auto& [index, given] : in_order) {
    const source::data_type* const type =
        index < parameters.size() ? record_type_of(parameters[index]) : nullptr;
    if (type == nullptr) refuse(where, concat("parameter ", index, " does not point to records"));
    const auto [number, is_new] = numbers.try_emplace(given->container, numbers.size());
    if (is_new) result.containers.push_back({parameters[index].name, given->layout});
    const device_layout* const layout = result.containers[number->second].layout;
    if (layout != given->layout || layout->type != &source::declared_schema(*type) ||
        layout == &host_layout(*layout->type)) {
      refuse(where, concat(in_quotes(parameters[index].name), " is given no columns of its type"));
    }
    result.arguments[index] = target{number->second, &program.record_of(*type), type};
  }
  return result;
}

/// Each function comes after those that it calls.
void require_inlinable(std::span<const traced_function* const> functions,
                       const source::token& where) {
  std::map<const traced_function*, std::size_t> sizes;
  for (const traced_function* const each : functions) {
    std::size_t& size = sizes[each] = each->body->expressions.size();
    for (const auto& call : each->callees) size += sizes.at(call.second);
    require_within(source::inlined_limit, size, where);
  }
}

/// The driver would expand a macro of its own before making a string of it.
void require_known_strings(std::span<const source::token> tokens) {
  for (const source::token& each : tokens) {
    if (each.kind != source::token_kind::string || !each.may_be_drivers) continue;
    refuse(each, concat("the string ", each.text, " may stand for a macro of the driver's"));
  }
}

/// `kind` is `reference::reads` or `reference::writes`.
bool accesses_structs(std::span<const traced_function* const> functions, bool reference::*kind) {
  return std::ranges::any_of(functions, [&](const traced_function* each) {
    return std::ranges::any_of(each->references, [&](const reference& access) {
      return access.*kind && access.to.type->is_record();
    });
  });
}

translated_kernel translate_kernel(const source::translation_unit& unit,
                                   const source::function& kernel,
                                   std::span<const record_parameter> records) {
  program_index program(unit);
  bound_parameters bound = bind_parameters(program, kernel, records);
  pointer_tracer tracer(program);
  const traced_function& traced = tracer.trace(kernel, bound.arguments);
  if (traced.obstacle) throw source::read_error(*traced.obstacle);

  require_known_strings(unit.text.tokens);
  name_pool names(unit.text.tokens);
  column_access columns(std::move(bound.containers), names);
  rewriting_context context{program, columns, traced, temporary_names(names)};
  const std::vector<const traced_function*> functions = with_callees(traced);
  require_inlinable(functions, program.token(kernel.head.first));
  for (const traced_function* const each : functions) {
    context.containers_tested_for_null.insert(each->containers_tested_for_null.begin(),
                                              each->containers_tested_for_null.end());
  }
  std::vector<const rewritten_function*> rewritten;
  for (const traced_function* const each : functions) {
    rewritten_function result{each->defined, token_edits(unit.text.tokens)};
    body_rewriter(context, *each, result).run();
    if (each != &traced) rewrite_helper_head(context, *each, names, result);
    rewritten.push_back(&context.functions.emplace(each, std::move(result)).first->second);
  }

  program_writer writer(program, rewritten);
  std::vector<translated_parameter> parameters =
      rewrite_kernel_head(context, writer.may_synchronize(), context.functions.at(&traced));
  const bool stores_structs = accesses_structs(functions, &reference::writes);
  return {std::move(writer).write(concat(kernels::translated, '\n', columns.definitions())),
          std::move(parameters), stores_structs || accesses_structs(functions, &reference::reads),
          stores_structs && moves_private_pointer(program, kernel)};
}

}  // namespace
}  // namespace translation

std::variant<translated_kernel, source::diagnostic> translate(
    const source::translation_unit& unit, std::string_view kernel,
    std::span<const record_parameter> records) {
  const source::function* const defined = unit.find_kernel(kernel);
  if (defined == nullptr) {
    const source::diagnostic* const fault = unit.fault_near(kernel);
    if (fault != nullptr) return *fault;
    return source::diagnostic{{}, 0, concat("there is no kernel ", in_quotes(kernel))};
  }
  try {
    return translation::translate_kernel(unit, *defined, records);
  } catch (const source::read_error& failure) {
    return failure.cause();
  }
}

}  // namespace clsoa::detail
