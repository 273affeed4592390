// The part of body_rewriter that turns pointers into indices.

#include "translate/body_rewriter.hpp"

#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail::translation {

using source::expression_kind;

body_rewriter::body_rewriter(const rewriting_context& context, const traced_function& traced,
                             rewritten_function& result)
    : context_(context),
      traced_(traced),
      body_(*traced.body),
      edits_(result.edits),
      uses_(result.uses),
      positions_(body_.expressions.size()) {}

void body_rewriter::run() {
  // A declaration may lie within an expression, whose edit must include it.
  for (const source::local_declaration& each : body_.declarations) rewrite_declaration(each);
  for (std::uint32_t index = 0; index < body_.expressions.size(); ++index) {
    const expression& at = body_.expressions[index];
    const auto has_reference = [&](std::uint32_t each) { return bool(traced_.references[each]); };
    const bool takes_null =
        at.kind == expression_kind::returned || at.kind == expression_kind::initialization;
    if (!takes_null && !has_reference(index) && std::ranges::none_of(at.operands, has_reference)) {
      continue;
    }
    positions_[index] = rewrite(index);
    rewrite_access(index);
    for (const std::uint32_t operand : at.operands) positions_[operand] = {};
  }
}

position body_rewriter::rewrite(std::uint32_t index) {
  const expression& at = body_.expressions[index];
  const reference& result = traced_.references[index];
  const std::uint32_t first = at.operands.empty() ? source::no_index : at.operands[0];
  switch (at.kind) {
    case expression_kind::variable:
      return variable(at, result.to);
    case expression_kind::parentheses:
    case expression_kind::indirection:
      return positions_[first];
    case expression_kind::call:
      rewrite_call(index);
      return as_edited(index);
    case expression_kind::subscript:
      return result ? moved(at) : position{};
    case expression_kind::member: {
      if (!result) return {};
      const target& parent = traced_.references[first].to;
      return positions_[first].of_member(
          parent, *member_of(parent, context_.program.token(at.sign + 1).text));
    }
    case expression_kind::prefix:
      if (sign(at) == "&") return positions_[first];
      if (sign(at) == "!") rewrite_test(first);
      return increment(index);
    case expression_kind::postfix:
      return increment(index);
    case expression_kind::binary:
      return binary(index);
    case expression_kind::assignment:
      return assignment(index);
    case expression_kind::conditional:
      rewrite_test(first);
      if (result) rewrite_pointer(at.operands[1], result.to);
      if (result) rewrite_pointer(at.operands[2], result.to);
      return as_edited(index);
    case expression_kind::comma:
      discard(first);
      if (result) rewrite_pointer(at.operands[1], result.to);
      return as_edited(index);
    case expression_kind::cast:
      result ? check_conversion(first, result.to) : discard(first);
      return positions_[first];
    case expression_kind::size_of: {
      const reference& operand = traced_.references[first];
      edits_.replace(at.tokens, operand.kind == reference_kind::pointer
                                    ? "sizeof(global void*)"
                                    : concat("((size_t)", operand.to.type->size, ')'));
      return {};
    }
    case expression_kind::discarded:
      discard(first);
      return {};
    case expression_kind::test:
      rewrite_test(first);
      return {};
    case expression_kind::returned:
      if (traced_.result) rewrite_pointer(first, *traced_.result);
      return {};
    case expression_kind::initialization:
      if (const auto& to = traced_.variables[at.variable]) rewrite_pointer(first, *to);
      return {};
    default:
      return {};
  }
}

position body_rewriter::variable(const expression& at, const target& to) const {
  const source::local_variable& named = body_.variables[at.variable];
  const bool is_first_record = &traced_ == &context_.kernel && named.declarator.empty() &&
                               !named.is_modified &&
                               !context_.containers_tested_for_null.contains(to.container);
  if (is_first_record) return {};
  return position::from_number(to, index_text::index(std::string(named.name)));
}

position body_rewriter::moved(const expression& at) {
  const bool is_reversed = !pointee(at.operands[0]);
  const std::uint32_t pointer = at.operands[is_reversed];
  const index_text distance = integer(at.operands[!is_reversed]);
  return positions_[pointer].moved(*pointee(pointer),
                                   sign(at) == "-" ? index_text() - distance : distance);
}

position body_rewriter::binary(std::uint32_t index) {
  const expression& at = body_.expressions[index];
  const std::uint32_t left = at.operands[0];
  const std::uint32_t right = at.operands[1];
  if (traced_.references[index]) return moved(at);
  const std::optional<target> to = pointee(left) ? pointee(left) : pointee(right);
  if (!to) return {};
  if (sign(at) == "&&" || sign(at) == "||") {
    rewrite_test(left);
    rewrite_test(right);
  } else if (sign(at) == "-") {
    const index_text distance = number(left, *to) - number(right, *to);
    edits_.replace(at.tokens, concat("((clsoa_index)", distance.operand(),
                                     to->step() == 1 ? "" : concat(" / ", to->step()), ')'));
  } else {
    rewrite_pointer(left, *to);
    rewrite_pointer(right, *to);
  }
  return {};
}

position body_rewriter::assignment(std::uint32_t index) {
  const expression& at = body_.expressions[index];
  const reference& result = traced_.references[index];
  if (!result) {
    rewrite_store(at);
  } else if (sign(at) == "=") {
    rewrite_pointer(at.operands[1], result.to);
  } else {
    edits_.replace(body_.expressions[at.operands[1]].tokens,
                   (integer(at.operands[1]) * result.to.step()).operand());
  }
  return as_edited(index);
}

position body_rewriter::increment(std::uint32_t index) {
  const expression& at = body_.expressions[index];
  const reference& result = traced_.references[index];
  if (result && result.to.step() > 1) {
    const bool adds = sign(at) == "++";
    const std::size_t step = result.to.step();
    const std::string after = concat('(', text(at.operands[0]), adds ? " += " : " -= ", step, ')');
    edits_.replace(at.tokens, at.kind == expression_kind::prefix
                                  ? after
                                  : concat(after, adds ? " - " : " + ", step));
  }
  return as_edited(index);
}

/// Each variable gets a declaration of its own, unless all become indices.
void body_rewriter::rewrite_declaration(const source::local_declaration& statement) {
  const auto is_index = [&](std::uint32_t each) { return traced_.variables[each].has_value(); };
  if (std::ranges::none_of(statement.variables, is_index)) return;
  const std::string specifiers = edits_.text(statement.specifiers);
  bool follows_index = is_index(statement.variables.front());
  if (follows_index) edits_.replace(statement.specifiers, "clsoa_index");
  for (const std::uint32_t each : statement.variables) {
    const source::local_variable& declared = body_.variables[each];
    if (is_index(each)) edits_.replace(declared.declarator, std::string(declared.name));
    if (is_index(each) == follows_index) continue;
    follows_index = is_index(each);
    edits_.replace(declared.declarator.first - 1,
                   "; " + (follows_index ? "clsoa_index" : specifiers));
  }
}

void body_rewriter::rewrite_test(std::uint32_t operand) {
  if (const std::optional<target> to = pointee(operand)) {
    edits_.replace(body_.expressions[operand].tokens,
                   concat('(', number(operand, *to).operand(), " != CLSOA_NULL)"));
  }
}

/// What gives the pointer may have side effects.
void body_rewriter::discard(std::uint32_t operand) {
  const std::optional<target> to = pointee(operand);
  if (!to) return;
  const expression& at = body_.expressions[operand];
  const bool is_edited = at.kind == expression_kind::assignment ||
                         at.kind == expression_kind::call || at.kind == expression_kind::comma;
  const bool is_increment = sign(at) == "++" || sign(at) == "--";
  if (is_edited || (is_increment && to->step() == 1)) return;
  edits_.replace(at.tokens, concat("(void)(", number(operand, *to).text(), ')'));
}

void body_rewriter::rewrite_pointer(std::uint32_t operand, const target& to) {
  edits_.replace(body_.expressions[operand].tokens, number(operand, to).operand());
}

/// The trace has made sure that an operand without a reference is null.
index_text body_rewriter::number(std::uint32_t operand, const target& to) {
  if (!pointee(operand)) return index_text::index("CLSOA_NULL");
  check_conversion(operand, to);
  return positions_[operand].number(to);
}

/// Counting in bytes multiplies a pointer's number, after which a null pointer is no longer known.
void body_rewriter::check_conversion(std::uint32_t operand, const target& to) const {
  const reference& from = traced_.references[operand];
  if (from.kind == reference_kind::pointer && !from.to.is_inner && to.is_inner &&
      context_.containers_tested_for_null.contains(to.container)) {
    refuse(sign(body_.expressions[operand]), "a pointer that may be null is cast to another type");
  }
}

index_text body_rewriter::integer(std::uint32_t operand) const {
  const expression& at = body_.expressions[operand];
  const std::optional<source::integer> value = source::literal_value(sign(at), scalar::i32);
  if (at.kind == expression_kind::literal && value && value->fits(scalar::u16)) {
    return index_text(value->bits);
  }
  return index_text::any_integer(at.kind == expression_kind::comma ? concat('(', text(operand), ')')
                                                                   : text(operand));
}

position body_rewriter::as_edited(std::uint32_t index) const {
  const reference& result = traced_.references[index];
  if (!result) return {};
  return position::from_number(result.to, index_text::index(concat('(', text(index), ')')));
}

}  // namespace clsoa::detail::translation
