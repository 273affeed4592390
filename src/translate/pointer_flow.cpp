// The part of pointer_rules for assignments and calls, through which pointers pass on.

#include "schema/text.hpp"
#include "translate/pointer_rules.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::translation {
namespace {

constexpr std::string_view has_two_targets =
    "a pointer may point into different buffers, or to different members";

std::optional<target> converted_to(const target& from, const source::qualified_type& pointer) {
  if (pointer->kind != source::type_kind::pointer) return std::nullopt;
  return converted(from, *pointer->element.base);
}

/// Of overloads that differ in their address spaces, only some can take a buffer's pointer.
bool may_point_to_buffer(const source::qualified_type& pointer) {
  const source::address_space space = pointer->element.qualifiers.space;
  return space != source::address_space::local && space != source::address_space::private_;
}

}  // namespace

reference pointer_rules::assignment(const expression& at) {
  const std::uint32_t left = at.operands[0];
  const std::uint32_t variable = body_.variable_at(left);
  if (sign(at) == "=" && variable != source::no_index) {
    assign_variable(at, variable, at.operands[1]);
    return pointer_from(left);
  }
  if (pointee(at.operands[1])) {
    return obstruct(at, "a pointer into records is stored in a struct, an array or a buffer");
  }
  if (pointee(left)) return increment(at);
  mark_written(left, sign(at) != "=");
  return {};
}

reference pointer_rules::increment(const expression& at) {
  const reference pointer = pointer_from(at.operands[0]);
  if (!pointer) {
    mark_written(at.operands[0], true);
    return {};
  }
  const reference result = moved_anywhere(at, pointer);
  const std::uint32_t variable = body_.variable_at(at.operands[0]);
  if (result && result.to != pointer.to && variable != source::no_index) {
    traced_.variables[variable] = result.to;
    has_learned_ = true;
  }
  return result;
}

reference pointer_rules::conditional(const expression& at) {
  test(at.operands[0]);
  const std::uint32_t first = at.operands[1];
  const std::uint32_t second = at.operands[2];
  if (!pointee(first) && !pointee(second)) return {};
  const std::optional<target> both = common_target(at, first, second);
  // The target is passed on even after an obstacle, which the next pass may no longer meet.
  reference result = pointer_from(pointee(first) ? first : second);
  result.is_volatile |= traced_.references[second].is_volatile;
  if (both) result.to = *both;
  return result;
}

reference pointer_rules::call(const expression& at) {
  // Unlike a function, each of these gives its operand itself, which may then be written.
  const bool passes_object =
      sign(at) == "__builtin_choose_expr" || sign(at) == "__builtin_addressof";
  if (passes_object &&
      std::ranges::any_of(at.operands, [&](auto each) { return object_within(each); })) {
    return obstruct(at, concat("a part of a record is passed to ", in_quotes(sign(at))));
  }
  if (std::ranges::none_of(at.operands, [&](auto each) { return pointee(each).has_value(); })) {
    return {};
  }
  if (program_.definitions(sign(at)).empty()) return call_builtin(at);
  if (takes_pointer(sign(at))) {
    return obstruct(at, concat("the source overloads the built-in ", in_quotes(sign(at))));
  }
  pointer_targets arguments;
  const source::function* const chosen = choose_callee(at, arguments);
  if (chosen == nullptr) return {};
  const traced_function& callee = tracer_.trace(*chosen, arguments);
  traced_.callees[static_cast<std::uint32_t>(&at - body_.expressions.data())] = &callee;
  if (!traced_.obstacle) traced_.obstacle = callee.obstacle;
  if (!traced_.unproven_index) traced_.unproven_index = callee.unproven_index;
  if (!callee.result) return {};
  return {reference_kind::pointer, *callee.result,
          chosen->type->element->element.qualifiers.is_volatile};
}

const source::function* pointer_rules::choose_callee(const expression& at,
                                                     pointer_targets& arguments) {
  const source::function* chosen = nullptr;
  const auto candidates = program_.definitions(sign(at));
  for (const source::function* const candidate : candidates) {
    const std::vector<source::parameter>& parameters = candidate->type->parameters;
    pointer_targets passed(parameters.size());
    bool fits = parameters.size() == at.operands.size();
    for (std::size_t index = 0; fits && index < parameters.size(); ++index) {
      const std::optional<target> from = pointee(at.operands[index]);
      if (!from) continue;
      passed[index] = converted_to(*from, parameters[index].type);
      fits = passed[index] && may_point_to_buffer(parameters[index].type);
    }
    if (!fits) continue;
    if (chosen != nullptr) {
      obstruct(at, concat("several functions are called ", in_quotes(sign(at))));
      return nullptr;
    }
    chosen = candidate;
    arguments = std::move(passed);
  }
  // The compiler would prefer an overload that takes `void*` to one that takes another type.
  const auto keeps_type = [&](std::size_t index) {
    return !arguments[index] || arguments[index] == pointee(at.operands[index]);
  };
  for (std::size_t index = 0; candidates.size() > 1 && index < arguments.size(); ++index) {
    if (!keeps_type(index)) chosen = nullptr;
  }
  if (chosen == nullptr) {
    obstruct(at, concat(in_quotes(sign(at)), " takes a pointer into records as another type"));
  }
  return chosen;
}

reference pointer_rules::call_builtin(const expression& at) {
  const std::optional<vector_transfer> transfer = vector_transfer_named(sign(at));
  for (const std::uint32_t operand : at.operands) {
    const std::optional<target> to = pointee(operand);
    if (!to) continue;
    reference& argument = traced_.references[operand];
    const bool is_value = to->type->kind == source::type_kind::value;
    if (is_value && updates_one_object(sign(at))) {
      argument.reads = argument.writes = true;
      if (to->count == 0) return obstruct(at, concat(sign(at), " may leave a member of a record"));
      continue;
    }
    if (!is_value || !transfer || at.operands.size() != 2U + transfer->stores) {
      const source::diagnostic* const fault = program_.unit().fault_near(sign(at));
      if (fault != nullptr && !traced_.obstacle) traced_.obstacle = *fault;
      return obstruct(at, concat("a pointer into records is passed to ", in_quotes(sign(at))));
    }
    check_vector_transfer(at, operand, *transfer);
  }
  return {};
}

void pointer_rules::check_vector_transfer(const expression& at, std::uint32_t pointer,
                                          vector_transfer transfer) {
  reference& argument = traced_.references[pointer];
  const target to = *argument.pointee();
  (transfer.stores ? argument.writes : argument.reads) = true;
  const std::optional<index_range> offset = range(at.operands[transfer.stores]);
  const std::size_t end = offset ? (offset->most + 1) * transfer.lanes : 0;
  const bool is_constant = offset && offset->least == offset->most;
  if (!to.is_inner && is_constant && to.part->scalar_after(end - 1) != nullptr) {
    argument.first_scalar = to.part->scalar_after(end - transfer.lanes);
    argument.scalars = transfer.lanes;
  } else if (offset && !offset->is_loose && end > to.count) {
    obstruct(at, concat(sign(at), " may leave a member of a record"));
  } else if (!offset || end > to.count || to.count == target::unbounded) {
    moved_anywhere(at, pointer_from(pointer));
  }
}

std::optional<target> pointer_rules::common_target(const expression& at, std::uint32_t left,
                                                   std::uint32_t right) {
  if (is_null(left)) return pointee(right);
  if (is_null(right)) return pointee(left);
  if (pointee(left) && pointee(right)) return either(at, *pointee(left), *pointee(right));
  obstruct(at, has_two_targets);
  return std::nullopt;
}

/// Two targets may differ only in being different elements of one array.
std::optional<target> pointer_rules::either(const expression& at, target first,
                                            const target& second) {
  if (first == second) return first;
  first.count = second.count;
  if (first == second && first.is_element) {
    return moved_anywhere(at, {reference_kind::pointer, first}).to;
  }
  obstruct(at, has_two_targets);
  return std::nullopt;
}

void pointer_rules::assign_variable(const expression& at, std::uint32_t variable,
                                    std::uint32_t value) {
  const source::local_variable& declared = body_.variables[variable];
  std::optional<target>& known = traced_.variables[variable];
  const source::address_space space = declared.type.qualifiers.space;
  if (pointee(value) && !known && declared.declarator.empty()) {
    obstruct(at, has_two_targets);
  } else if (pointee(value) && space == source::address_space::local) {
    obstruct(at, "a pointer into records is stored in local memory");
  } else {
    flow(at, value, declared.type, known);
  }
}

void pointer_rules::flow(const expression& at, std::uint32_t value,
                         const source::qualified_type& type, std::optional<target>& destination) {
  const std::optional<target> from = pointee(value);
  if (!from) {
    if (destination && !is_null(value)) obstruct(at, has_two_targets);
    return;
  }
  const std::optional<target> to = converted_to(*from, type);
  if (!to) {
    obstruct(at, "a pointer into records is converted to another type");
    return;
  }
  const std::optional<target> both = destination ? either(at, *destination, *to) : to;
  if (both && std::exchange(destination, both) != both) has_learned_ = true;
}

void pointer_rules::mark_written(std::uint32_t operand, bool also_reads) {
  reference* const object = object_within(operand);
  if (object == nullptr) return;
  object->writes = true;
  // A store to some lanes keeps the others.
  object->reads = also_reads || object != &traced_.references[operand];
}

}  // namespace clsoa::detail::translation
