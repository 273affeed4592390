#include "translate/program_index.hpp"

#include "source/declared_schema.hpp"

namespace clsoa::detail::translation {

program_index::program_index(const source::translation_unit& unit)
    : unit_(unit), types_(source::table_for_bodies(unit)) {
  for (const source::function& each : unit.functions) {
    if (!each.body.empty()) definitions_[each.name].push_back(&each);
  }
}

std::span<const source::function* const> program_index::definitions(std::string_view name) const {
  const auto found = definitions_.find(name);
  if (found == definitions_.end()) return {};
  return found->second;
}

const source::function_body& program_index::body_of(const source::function& defined) {
  const auto known = bodies_.find(&defined);
  if (known != bodies_.end()) return known->second;
  return bodies_.emplace(&defined, source::read_body(unit_, defined, types_)).first->second;
}

const std::vector<std::optional<index_range>>& program_index::ranges_in(
    const source::function_body& body) {
  const auto [kept, is_new] = ranges_.try_emplace(&body);
  if (is_new) kept->second = find_index_ranges(body, unit_.text.tokens);
  return kept->second;
}

const record_part& program_index::record_of(const source::data_type& type) {
  const schema& fields = source::declared_schema(type);
  const auto [kept, is_new] = records_.try_emplace(&fields);
  if (is_new) kept->second = parts_of(fields);
  return kept->second;
}

const source::data_type* record_type_of(const source::parameter& declared) {
  if (declared.type->kind != source::type_kind::pointer) return nullptr;
  const source::qualified_type& pointee = declared.type->element;
  const bool is_in_buffer = pointee.qualifiers.space == source::address_space::global ||
                            pointee.qualifiers.space == source::address_space::constant;
  return is_in_buffer && pointee->is_record() && pointee->is_complete ? pointee.base : nullptr;
}

}  // namespace clsoa::detail::translation
