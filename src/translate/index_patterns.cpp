#include "translate/index_patterns.hpp"

#include <algorithm>

namespace clsoa::detail::translation {
namespace {

using source::expression_kind;

void widen(variation& known, variation value, bool& has_changed) {
  const variation before = std::exchange(known, either(known, value));
  has_changed = has_changed || known != before;
}

std::vector<variation> operand_values(const source::expression& at,
                                      const std::vector<variation>& values) {
  std::vector<variation> result;
  result.reserve(at.operands.size());
  for (const std::uint32_t each : at.operands) result.push_back(values[each]);
  return result;
}

variation mixture_of(const std::vector<variation>& values) {
  variation result = variation::uniform;
  for (const variation each : values) result = mixed(result, each);
  return result;
}

/// Of `p[i]`, `*p` and `s.x`, how the index varies that picks the object.
variation index_of(const source::expression& at, const std::vector<variation>& values) {
  const variation pointer = values[at.operands[0]];
  return at.kind == expression_kind::subscript ? sum(pointer, values[at.operands[1]]) : pointer;
}

}  // namespace

index_patterns pattern_finder::find(const traced_function& kernel) {
  index_patterns found;
  visited_.clear();
  visit(kernel, variations(kernel.defined->type->parameters.size(), variation::uniform), found);
  return found;
}

void pattern_finder::visit(const traced_function& traced, const variations& arguments,
                           index_patterns& found) {
  if (!visited_.emplace(&traced, arguments).second) return;
  const source::function_body& body = *traced.body;
  const variations& values = values_of(*traced.defined, arguments).expressions;
  for (const auto& [call, callee] : traced.callees) {
    visit(*callee, operand_values(body.expressions[call], values), found);
  }
  for (std::size_t index = 0; index < body.expressions.size(); ++index) {
    const source::expression& at = body.expressions[index];
    if (traced.references[index].kind != reference_kind::object) continue;
    const std::optional<target> pointer = traced.references[at.operands[0]].pointee();
    if (at.kind == expression_kind::parentheses) continue;
    if (at.kind == expression_kind::subscript && !(pointer && pointer->is_record())) {
      // Work-items that take different elements of an array would reach into different planes.
      found.gathers = found.gathers || !is_shared(values[at.operands[1]]);
    } else if (pointer && pointer->is_record()) {
      const source::expression& parent = body.expressions[at.parent];
      const bool is_only_addressed =
          parent.kind == expression_kind::prefix && program_.token(parent.sign) == "&";
      if (is_only_addressed) continue;
      const variation record = index_of(at, values);
      (record == variation::global_id ? found.sweeps
       : is_shared(record)            ? found.broadcasts
                                      : found.gathers) = true;
    }
  }
}

const pattern_finder::function_values& pattern_finder::values_of(const source::function& defined,
                                                                 const variations& arguments) {
  if (const auto known = known_.find({&defined, arguments}); known != known_.end()) {
    return known->second;
  }
  const source::token& where = program_.token(defined.head.first);
  const source::nesting_level level(depth_, source::call_depth_limit, where);
  const source::function_body& body = program_.body_of(defined);
  function_values values{arguments, variations(body.expressions.size())};
  values.variables.resize(body.variables.size());
  for (std::size_t passes = 1; passes == 1 || std::exchange(values.has_changed, false); ++passes) {
    require_within(source::pass_limit, passes, where);
    require_within(source::traced_limit, expressions_ += body.expressions.size(), where);
    for (std::size_t index = 0; index < body.expressions.size(); ++index) {
      values.expressions[index] = evaluate(body, body.expressions[index], values);
    }
  }
  return known_.emplace(std::pair(&defined, arguments), std::move(values)).first->second;
}

variation pattern_finder::evaluate(const source::function_body& body, const source::expression& at,
                                   function_values& values) {
  const auto operand = [&](std::size_t nth) { return values.expressions[at.operands[nth]]; };
  switch (at.kind) {
    case expression_kind::variable:
      return values.variables[at.variable];
    case expression_kind::parentheses:
    case expression_kind::cast:
      return operand(0);
    case expression_kind::comma:
      return operand(1);
    case expression_kind::call:
      return call(body, at, values);
    case expression_kind::subscript:
    case expression_kind::indirection:
    case expression_kind::member:
      return mixed(index_of(at, values.expressions));
    case expression_kind::conditional: {
      // A choice between a pointer and null, or an index and a bound, keeps neighbours together.
      const auto [less, more] = std::minmax({operand(1), operand(2)});
      if (more == variation::global_id && less == variation::uniform) return more;
      return is_shared(operand(0)) ? either(less, more) : variation::scattered;
    }
    case expression_kind::prefix:
    case expression_kind::postfix:
    case expression_kind::binary:
    case expression_kind::assignment:
      return operation(body, at, values);
    case expression_kind::initialization:
      widen(values.variables[at.variable], operand(0), values.has_changed);
      return operand(0);
    case expression_kind::returned:
      widen(values.result, operand(0), values.has_changed);
      return operand(0);
    case expression_kind::list:
      return mixture_of(operand_values(at, values.expressions));
    default:
      return variation::uniform;
  }
}

variation pattern_finder::operation(const source::function_body& body, const source::expression& at,
                                    function_values& values) {
  const source::token& sign = program_.token(at.sign);
  const variation left = values.expressions[at.operands[0]];
  const variation right =
      at.operands.size() > 1 ? values.expressions[at.operands[1]] : variation::uniform;
  if (at.kind == expression_kind::assignment || sign == "++" || sign == "--") {
    // `p += id` takes a pointer to the work-item's own record.
    const std::uint32_t variable = body.expressions[at.operands[0]].variable;
    const bool moves_pointer = sign == "+=" && variable != source::no_index &&
                               body.variables[variable].type->kind == source::type_kind::pointer;
    if (moves_pointer && right == variation::global_id && (is_shared(left) || left == right)) {
      values.has_changed |= std::exchange(values.variables[variable], right) != right;
      return right;
    }
    const variation value = sign == "=" ? right : stepped(left, right);
    assign(body, at.operands[0], value, values);
    return value;
  }
  if (at.kind == expression_kind::binary) {
    if (sign == "+" || (sign == "-" && is_shared(right))) return sum(left, right);
    return sign == "*" || sign == "<<" ? product(left, right) : mixed(left, right);
  }
  if (sign != "&") return mixed(left);
  // Anything may be stored through a variable's address.
  assign(body, at.operands[0], variation::scattered, values);
  const source::expression& object = body.expressions[body.without_parentheses(at.operands[0])];
  return object.kind == expression_kind::subscript ? index_of(object, values.expressions) : left;
}

/// A store to a part of a private struct or array counts for the whole of it.
void pattern_finder::assign(const source::function_body& body, std::uint32_t destination,
                            variation value, function_values& values) const {
  const source::expression* at = &body.expressions[body.without_parentheses(destination)];
  const bool is_whole = at->kind == expression_kind::variable;
  while (at->kind == expression_kind::member || at->kind == expression_kind::subscript) {
    at = &body.expressions[body.without_parentheses(at->operands[0])];
  }
  if (at->kind != expression_kind::variable) return;
  if (!is_whole && body.variables[at->variable].type->kind == source::type_kind::pointer) return;
  widen(values.variables[at->variable], is_whole ? value : mixed(value), values.has_changed);
}

variation pattern_finder::call(const source::function_body& body, const source::expression& at,
                               const function_values& values) {
  const std::string_view name = program_.token(at.sign).text;
  const variations arguments = operand_values(at, values.expressions);
  const auto definitions = program_.definitions(name);
  if (!definitions.empty()) {
    const source::data_type& result = *definitions.front()->type->element.base;
    const bool gives_index = result.is_integer() || result.kind == source::type_kind::pointer;
    const bool is_known =
        definitions.size() == 1 && definitions.front()->type->parameters.size() == arguments.size();
    return gives_index && is_known ? values_of(*definitions.front(), arguments).result
                                   : variation::scattered;
  }
  const bool is_first_dimension =
      !at.operands.empty() &&
      source::literal_value(
          program_.token(body.expressions[body.without_parentheses(at.operands[0])].sign),
          scalar::i32)
              .value_or(source::integer{1})
              .bits == 0;
  if (const auto known = work_item_function(name, is_first_dimension)) return *known;
  if (name == "mad24" && arguments.size() == 3) {
    return sum(product(arguments[0], arguments[1]), arguments[2]);
  }
  const bool is_bound = name == "min" || name == "max" || name == "clamp";
  if (is_bound && std::ranges::count(arguments, variation::uniform) + 1 == std::ssize(arguments)) {
    return std::ranges::max(arguments);
  }
  return mixture_of(arguments);
}

}  // namespace clsoa::detail::translation
