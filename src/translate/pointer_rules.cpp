// The part of pointer_rules for the operators that find a place within a container.

#include "translate/pointer_rules.hpp"

#include "schema/text.hpp"

#include <set>
#include <utility>

namespace clsoa::detail::translation {
namespace {

using source::expression_kind;

constexpr std::string_view leaves_member = "pointer arithmetic may leave a member of a record";

/// An object is read, unless the expression that holds it says otherwise.
reference object_at(const reference& pointer) {
  if (!pointer) return {};
  return {reference_kind::object, pointer.to, pointer.is_volatile, !pointer.to.is_array()};
}

reference pointer_at(const target& to, bool is_volatile) {
  return {reference_kind::pointer, to, is_volatile};
}

bool points_to_volatile(const source::qualified_type& pointer) {
  return pointer->element.qualifiers.is_volatile;
}

}  // namespace

bool pointer_rules::apply() {
  traced_.references.assign(body_.expressions.size(), {});
  traced_.callees.clear();
  traced_.obstacle.reset();
  traced_.unproven_index.reset();
  for (std::size_t index = 0; index < body_.expressions.size(); ++index) {
    traced_.references[index] = evaluate(body_.expressions[index]);
  }
  refuse_stride_by_record_size();
  return has_learned_;
}

/// An index that may be worked out from the size of the record is most likely meant to leave its
/// array.
void pointer_rules::refuse_stride_by_record_size() {
  if (!traced_.unproven_index) return;
  std::set<const source::data_type*> records;
  for (const reference& each : traced_.references) {
    const std::optional<target> to = each.pointee();
    if (to && to->is_record()) records.insert(to->type);
  }
  for (const expression& at : body_.expressions) {
    if (at.kind != expression_kind::size_of) continue;
    const reference operand =
        at.operands.empty() ? reference{} : traced_.references[at.operands[0]];
    if (records.contains(operand.kind == reference_kind::object ? operand.to.type : at.type.base)) {
      obstruct(at, "the size of a record is used beside a pointer into one of its arrays");
    }
  }
}

reference pointer_rules::evaluate(const expression& at) {
  switch (at.kind) {
    case expression_kind::variable: {
      const std::optional<target>& known = traced_.variables[at.variable];
      if (!known) return {};
      return {reference_kind::pointer, *known,
              points_to_volatile(body_.variables[at.variable].type)};
    }
    case expression_kind::name:
      // The copy of a function that takes columns has another name.
      if (sign(at) != "__func__" || traced_.defined->is_kernel) return {};
      return obstruct(at, "a function that takes records uses __func__");
    case expression_kind::parentheses:
      return consume(at.operands[0]);
    case expression_kind::call:
      return call(at);
    case expression_kind::subscript:
      return subscript(at);
    case expression_kind::indirection:
      return object_behind(at, pointer_from(at.operands[0]));
    case expression_kind::member:
      return member(at);
    case expression_kind::prefix:
      return prefix(at);
    case expression_kind::postfix:
      return increment(at);
    case expression_kind::binary:
      return binary(at);
    case expression_kind::assignment:
      return assignment(at);
    case expression_kind::conditional:
      return conditional(at);
    case expression_kind::comma:
      return pointer_from(at.operands[1]);
    case expression_kind::cast:
      return cast(at);
    case expression_kind::size_of:
      if (!at.operands.empty()) consume(at.operands[0]);
      return {};
    case expression_kind::discarded:
      return {};
    case expression_kind::test:
      test(at.operands[0]);
      return {};
    case expression_kind::returned:
      flow(at, at.operands[0], traced_.defined->type->element, traced_.result);
      return {};
    case expression_kind::initialization:
      assign_variable(at, at.variable, at.operands[0]);
      return {};
    default:
      return without_pointers(at);
  }
}

reference pointer_rules::subscript(const expression& at) {
  const bool is_reversed = pointee(at.operands[1]).has_value();
  const std::uint32_t pointer = at.operands[is_reversed];
  const std::uint32_t distance = at.operands[!is_reversed];
  if (!pointee(pointer)) return {};
  return object_behind(at, moved(at, pointer, distance));
}

reference pointer_rules::object_behind(const expression& at, const reference& pointer) {
  // The address one past the end is as good as any other.
  const expression& parent = body_.expressions[at.parent];
  const bool takes_address = parent.kind == expression_kind::prefix && sign(parent) == "&";
  if (pointer && pointer.to.count == 0 && !takes_address) return obstruct(at, leaves_member);
  return object_at(pointer);
}

reference pointer_rules::member(const expression& at) {
  const reference& operand = traced_.references[at.operands[0]];
  if (!operand) return {};
  const source::token& name = program_.token(at.sign + 1);
  // A member of a vector is some of its lanes, which the compiler can select.
  if (operand.to.type->kind == source::type_kind::value) {
    if (operand.to.type->value.lanes != 3 || (name != "hi" && name != "odd")) return {};
    return obstruct(at, concat(shown(name), " reaches the fourth lane of a three-lane vector"));
  }
  const reference parent = consume(at.operands[0]);
  const std::optional<selected_member> found = member_of(parent.to, name.text);
  if (!found) return obstruct(at, concat("the member ", shown(name), " cannot be in a column"));
  return object_at(
      {reference_kind::pointer, found->place, parent.is_volatile || found->is_volatile});
}

reference pointer_rules::prefix(const expression& at) {
  const std::uint32_t operand = at.operands[0];

  if (sign(at) == "++" || sign(at) == "--") return increment(at);
  if (sign(at) == "!") {
    test(operand);
    return {};
  }
  if (sign(at) != "&") return without_pointers(at);
  if (traced_.references[operand].kind == reference_kind::object) {
    const reference object = consume(operand);
    return pointer_at(object.to, object.is_volatile);
  }
  if (pointee(operand)) return obstruct(at, "the address of a pointer to records is taken");
  return object_within(operand) != nullptr ? obstruct(at, "the address of a lane is taken")
                                           : reference{};
}

reference pointer_rules::binary(const expression& at) {
  const std::uint32_t left = at.operands[0];
  const std::uint32_t right = at.operands[1];
  if (!pointee(left) && !pointee(right)) return {};
  const std::string_view operation = sign(at);
  if (operation == "&&" || operation == "||") {
    test(left);
    test(right);
  } else if (operation == "+") {
    return pointee(left) ? moved(at, left, right) : moved(at, right, left);
  } else if (operation == "-" && !pointee(right)) {
    // The right side could be another buffer's pointer, but such a difference has no meaning.
    return moved_anywhere(at, pointer_from(left));
  } else if (operation == "-" && pointee(left) && !pointee(left)->may_move()) {
    return obstruct(at, "the distance between members of records is taken");
  } else if (const std::optional<target> both = common_target(at, left, right)) {
    // Only C's rules say that the two point into the array of one record.
    if (operation == "-") moved_anywhere(at, pointer_at(*both, false));
    if (!pointee(left) || !pointee(right))
      traced_.containers_tested_for_null.insert(both->container);
  }
  return {};
}

reference pointer_rules::cast(const expression& at) {
  const std::optional<target> from = pointee(at.operands[0]);
  if (!from || at.type->name == "void") return {};
  const bool is_pointer = at.type->kind == source::type_kind::pointer;
  if (!is_pointer || !at.type->element.qualifiers.is_const) traced_.casts_to_writable = true;
  if (!is_pointer) return obstruct(at, "a pointer into records is cast to another type");
  if (const std::optional<target> to = converted(*from, *at.type->element.base)) {
    return pointer_at(*to, points_to_volatile(at.type));
  }
  return obstruct(at, from->is_record() ? "a pointer to records is cast to another type"
                                        : "a member's address is cast to a type that may not fit");
}

reference pointer_rules::moved(const expression& at, std::uint32_t pointer,
                               std::uint32_t distance) {
  reference result = pointer_from(pointer);
  const std::optional<index_range> steps = range(distance);
  if (!steps || result.to.count == target::unbounded) return moved_anywhere(at, result);
  // Only within an array does the place past the last object have an address.
  const bool may_end_array = result.to.is_element && !steps->is_loose;
  if (may_end_array ? steps->most > result.to.count : steps->most >= result.to.count) {
    return steps->is_loose ? moved_anywhere(at, result) : obstruct(at, leaves_member);
  }
  result.to.count -= steps->most;
  return result;
}

/// For a distance that is not known, or is backwards.
reference pointer_rules::moved_anywhere(const expression& at, reference pointer) {
  if (!pointer.to.may_move()) return obstruct(at, leaves_member);
  if (!pointer.to.is_record() && !traced_.unproven_index) {
    traced_.unproven_index = located(at, "an index is not known to stay within its array");
  }
  pointer.to.count = target::unbounded;
  return pointer;
}

/// The operand's value, if that is a pointer.
reference pointer_rules::pointer_from(std::uint32_t operand) {
  const std::optional<target> to = pointee(operand);
  if (!to) return {};
  return pointer_at(*to, traced_.references[operand].is_volatile);
}

/// Returns the operand's reference as it was, and notes that the operand itself accesses nothing.
reference pointer_rules::consume(std::uint32_t operand) {
  const reference result = traced_.references[operand];
  traced_.references[operand].reads = false;
  return result;
}

void pointer_rules::test(std::uint32_t operand) {
  if (const std::optional<target> to = pointee(operand)) {
    traced_.containers_tested_for_null.insert(to->container);
  }
}

reference pointer_rules::without_pointers(const expression& at) {
  for (const std::uint32_t operand : at.operands) {
    if (!pointee(operand)) continue;
    return obstruct(at, at.kind == expression_kind::list
                            ? "a pointer into records is stored in a struct, an array or a block"
                            : "a pointer into records is used in a way that is not understood");
  }
  return {};
}

reference pointer_rules::obstruct(const expression& at, std::string_view reason) {
  if (!traced_.obstacle) traced_.obstacle = located(at, reason);
  return {};
}

source::diagnostic pointer_rules::located(const expression& at, std::string_view text) const {
  const source::token& where = program_.token(at.sign);
  return {*where.file, where.line, std::string(text)};
}

reference* pointer_rules::object_within(std::uint32_t operand) {
  while (!traced_.references[operand]) {
    const expression& at = body_.expressions[operand];
    const bool may_select_lanes = at.kind == expression_kind::parentheses ||
                                  at.kind == expression_kind::member ||
                                  at.kind == expression_kind::subscript;
    if (!may_select_lanes) return nullptr;
    operand = at.operands[0];
  }
  reference& found = traced_.references[operand];
  return found.kind == reference_kind::object ? &found : nullptr;
}

bool pointer_rules::is_null(std::uint32_t operand) const {
  const expression* at = &body_.expressions[operand];
  while (at->kind == expression_kind::parentheses || at->kind == expression_kind::cast) {
    operand = at->operands[0];
    at = &body_.expressions[operand];
  }
  if (at->kind == expression_kind::name) return sign(*at) == "NULL";
  return at->kind == expression_kind::literal && range(operand) && range(operand)->most == 0;
}

}  // namespace clsoa::detail::translation
