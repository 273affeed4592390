// The part of type_reader that reads pointers, arrays and parameter lists.

#include "source/keywords.hpp"
#include "source/type_reader.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace clsoa::detail::source {

declarator type_reader::read_declarator(const specifiers& shared) {
  require_within(type_count_limit, table_.type_count(), cursor_.peek());
  declarator declared{{}, shared.type, shared.attributes};
  std::vector<derivation> steps = read_derivations(declared);
  read_attributes(declared.attributes);
  if (declared.attributes.lanes != 0) {
    const std::optional<value_type> vector =
        parse_device_name(concat(device_name(shared.type->value), declared.attributes.lanes));
    if (!vector || shared.type->kind != type_kind::value) {
      refuse(cursor_.peek(), "OpenCL C has no such vector type");
    }
    declared.type = named_type(table_.keep(device_name(*vector)));
  }
  for (derivation& step : steps) declared.type = derive(declared.type, std::move(step));
  return declared;
}

// The steps are returned in the order in which they apply: the pointers, then the suffixes from
// right to left, and last whatever stood in parentheses.
std::vector<type_reader::derivation> type_reader::read_derivations(declarator& declared) {
  const nesting_level level = cursor_.descend();
  std::vector<derivation> steps;
  read_attributes(declared.attributes);
  while (cursor_.accept("*")) {
    steps.push_back({type_kind::pointer});
    read_qualifiers(steps.back().qualifiers, declared.attributes);
    require_within(type_depth_limit, steps.size(), cursor_.peek());
  }
  std::vector<derivation> later;
  if (cursor_.peek() == "(" && cursor_.peek(1) != ")" && !starts_type(cursor_.peek(1))) {
    cursor_.take();
    later = read_derivations(declared);
    cursor_.expect(")");
  } else if (cursor_.peek().is_identifier() && keyword_of(cursor_.peek()) == keyword::none) {
    declared.name = cursor_.take().text;
  }
  while (cursor_.peek() == "[" || cursor_.peek() == "(") {
    require_within(type_depth_limit, later.size() + 1, cursor_.peek());
    derivation suffix = cursor_.peek() == "[" ? read_array_suffix() : read_parameters();
    later.insert(later.begin(), std::move(suffix));
  }
  std::ranges::move(later, std::back_inserter(steps));
  require_within(type_depth_limit, steps.size(), cursor_.peek());
  return steps;
}

type_reader::derivation type_reader::read_array_suffix() {
  derivation array{type_kind::array};
  const std::size_t bracket = cursor_.position();
  cursor_.expect("[");
  layout_attributes ignored;
  read_qualifiers(array.qualifiers, ignored);
  if (cursor_.peek() != "]") {
    array.count = scope_ == declared_in::file ? read_constant().bits : read_local_extent(bracket);
  }
  cursor_.expect("]");
  return array;
}

/// Zero if the extent is not understood, as when it depends on a local variable.
std::uint64_t type_reader::read_local_extent(std::size_t bracket) {
  try {
    return read_constant().bits;
  } catch (const read_error&) {
    cursor_.move_to(partners_[bracket]);
    return 0;
  }
}

type_reader::derivation type_reader::read_parameters() {
  derivation function{type_kind::function};
  cursor_.expect("(");
  if (cursor_.peek() == "void" && cursor_.peek(1) == ")") cursor_.take();
  if (cursor_.accept(")")) return function;
  do {
    if (cursor_.accept("...")) break;
    const std::size_t first = cursor_.position();
    const specifiers shared = read_specifiers();
    const declarator declared = read_declarator(shared);
    function.parameters.push_back({declared.name, declared.type, {first, cursor_.position()}});
    if (declared.type->kind == type_kind::array) {
      qualified_type element = declared.type->element;
      element.qualifiers.add(declared.type.qualifiers);
      const bool is_restrict = std::exchange(element.qualifiers.is_restrict, false);
      function.parameters.back().type = table_.pointer_to(element, cursor_.peek());
      function.parameters.back().type.qualifiers.is_restrict = is_restrict;
    }
  } while (cursor_.accept(","));
  cursor_.expect(")");
  return function;
}

qualified_type type_reader::derive(const qualified_type& from, derivation step) {
  if (step.kind == type_kind::function) {
    return {&table_.add(
        {.kind = step.kind, .element = from, .parameters = std::move(step.parameters)})};
  }
  if (step.kind == type_kind::pointer) {
    return {table_.pointer_to(from, cursor_.peek()).base, {}, step.qualifiers};
  }
  if (scope_ == declared_in::function && (step.count == 0 || !from->is_complete)) {
    return {&table_.add({})};
  }
  qualified_type array = table_.array_of(from, step.count, cursor_.peek());
  // In `float p[restrict]`, the qualifier is for the pointer that the parameter becomes.
  array.qualifiers.is_restrict = step.qualifiers.is_restrict;
  return array;
}

}  // namespace clsoa::detail::source
