// The part of body_rewriter for loads, stores and calls. Temporary variables are declared in blocks
// that stand in expressions, so that every operand is evaluated once and where it was.

#include "schema/text.hpp"
#include "translate/body_rewriter.hpp"
#include "translate/builtins.hpp"

namespace clsoa::detail::translation {
namespace {

/// The members and subscripts that lead from an object of the type `from` to one of `wanted`.
std::optional<std::string> path_to(const source::data_type& from, const source::data_type& wanted) {
  if (&from == &wanted) return "";
  if (from.kind == source::type_kind::array) {
    const std::optional<std::string> rest = path_to(*from.element.base, wanted);
    return rest ? "[0]" + *rest : rest;
  }
  for (const source::member& each : from.members) {
    const std::optional<std::string> rest = path_to(*each.type.base, wanted);
    if (rest) return concat(each.name.empty() ? "" : ".", each.name, *rest);
  }
  return std::nullopt;
}

}  // namespace

void body_rewriter::rewrite_access(std::uint32_t index) {
  const reference& object = traced_.references[index];
  if (object.kind != reference_kind::object || object.to.is_array()) return;
  const expression& at = body_.expressions[index];
  if (object.to.type->kind == source::type_kind::value) {
    if (!object.reads && !object.writes) return;
    const bool selects_lanes = at.kind == source::expression_kind::indirection && sign(at) == "->";
    edits_.replace(at.tokens, context_.columns.value(object, positions_[index], uses_) +
                                  (selects_lanes ? "." : ""));
  } else if (object.reads) {
    const std::string_view value = context_.temporaries.value;
    edits_.replace(at.tokens, concat("({ ", type_name(object, at), ' ', value, "; ",
                                     context_.columns.copy(object, positions_[index], value, uses_),
                                     "; ", value, "; })"));
  }
}

void body_rewriter::rewrite_store(const expression& at) {
  const reference& object = traced_.references[at.operands[0]];
  if (!object || !object.to.type->is_record()) return;
  const bool is_discarded = body_.expressions[at.parent].kind == source::expression_kind::discarded;
  const std::string_view value = context_.temporaries.value;
  edits_.replace(at.tokens,
                 concat("({ ", type_name(object, at), ' ', value, " = ", text(at.operands[1]), "; ",
                        context_.columns.copy(object, positions_[at.operands[0]], value, uses_),
                        is_discarded ? "" : concat("; ", value), "; })"));
}

void body_rewriter::rewrite_call(std::uint32_t index) {
  const expression& at = body_.expressions[index];
  const auto called = traced_.callees.find(index);
  if (called == traced_.callees.end() && vector_transfer_named(sign(at).text) &&
      pointee(at.operands.back())) {
    return rewrite_vector_transfer(at);
  }
  for (std::size_t nth = 0; nth < at.operands.size(); ++nth) {
    const std::uint32_t operand = at.operands[nth];
    if (!pointee(operand)) continue;
    if (called != traced_.callees.end()) {
      rewrite_pointer(operand, *called->second->variables[nth]);
      continue;
    }
    reference object = traced_.references[operand];
    object.to = *pointee(operand);
    std::string pointer = context_.columns.pointer(object, positions_[operand], uses_);
    if (pointer.empty()) {
      refuse(sign(at), concat(shown(sign(at)), " needs a member that the layout packs"));
    }
    edits_.replace(body_.expressions[operand].tokens, std::move(pointer));
  }
  if (called == traced_.callees.end()) return;
  const rewritten_function& callee = context_.functions.at(called->second);
  std::string columns;
  for (const auto& [id, writes] : callee.uses) {
    uses_[id] |= writes;
    columns += concat(", ", context_.columns.name(id));
  }
  edits_.replace(at.sign, std::string(callee.name));
  edits_.replace(at.tokens.end - 1, columns + ')');
}

/// The lanes lie in different planes or columns, so each is moved by itself.
void body_rewriter::rewrite_vector_transfer(const expression& at) {
  const auto [lanes, stores] = *vector_transfer_named(sign(at).text);
  const std::uint32_t pointer = at.operands.back();
  reference lane = traced_.references[pointer];
  lane.to = *pointee(pointer);
  const target first = lane.to;
  const std::string type = device_name({first.type->value.kind, static_cast<std::uint8_t>(lanes)});

  const bool spans_members = lane.first_scalar != nullptr;
  const position start =
      spans_members ? positions_[pointer]
                    : positions_[pointer].moved(first, integer(at.operands[stores]) * lanes);
  const temporary_names& names = context_.temporaries;
  std::string block = "({ ";
  if (stores) block += concat("const ", type, ' ', names.value, " = ", text(at.operands[0]), "; ");
  position kept{start.counts};
  const auto keep = [&](const index_text& value, std::string_view name) {
    if (value.is_zero()) return value;
    block += concat("const clsoa_index ", name, " = ", value.text(), "; ");
    return index_text::index(std::string(name));
  };
  kept.record = keep(start.record, names.record);
  kept.element = keep(start.element, names.element);
  kept.byte = keep(start.byte, names.byte);

  std::vector<std::string> values;
  for (std::size_t nth = 0; nth < lanes; ++nth) {
    if (spans_members) lane.to.part = lane.first_scalar->scalar_after(nth);
    values.push_back(context_.columns.value(
        lane, spans_members ? kept : kept.moved(first, index_text(nth)), uses_));
    if (stores) values.back() += concat(" = ", names.value, ".s", "0123456789abcdef"[nth]);
  }
  block += stores ? concat(join(values, "; "), "; (void)0")
                  : concat('(', type, ")(", join(values, ", "), ')');
  edits_.replace(at.tokens, block + "; })");
}

/// A struct without a name is named by a member that has its type.
std::string body_rewriter::type_name(const reference& object, const expression& at) const {
  if (object.is_volatile) refuse(sign(at), "a volatile struct is copied whole");
  const source::data_type& type = *object.to.type;
  if (!type.name.empty()) return std::string(type.name);
  const std::vector<source::parameter>& parameters = context_.kernel.defined->type->parameters;
  for (std::size_t nth = 0; nth < parameters.size(); ++nth) {
    const std::optional<target>& record = context_.kernel.variables[nth];
    if (!record || record->type->name.empty()) continue;
    if (const std::optional<std::string> path = path_to(*record->type, type)) {
      // The comma drops the member's address space.
      return concat("__typeof__(((void)0, (*(global ", record->type->name, "*)0)", *path, "))");
    }
  }
  refuse(sign(at), "a struct without a name is copied whole");
}

}  // namespace clsoa::detail::translation
