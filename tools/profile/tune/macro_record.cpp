#include "tune/macro_record.hpp"

#include "codegen/view.hpp"
#include "layout/layout_text.hpp"
#include "profile/serialization.hpp"
#include "schema/text.hpp"
#include "traits_text.hpp"

#include <clsoa/error.hpp>

#include <bit>
#include <deque>
#include <map>
#include <span>

namespace clsoa::profiler {
namespace {

void require_sense(bool holds) {
  if (!holds) throw error("the capture's description of a record makes no sense");
}

/// Takes the members of `record` from the front of `nodes`, and lays them end to end.
void add_members(node& record, std::size_t depth, std::span<const member_node>& nodes) {
  static constexpr shape no_traits{};
  constexpr std::size_t largest = std::size_t{1} << 30;
  constexpr std::size_t deepest = 64;
  record.kind = shape_kind::record;
  while (!nodes.empty() && nodes.front().depth == depth) {
    const member_node& given = nodes.front();
    nodes = nodes.subspan(1);
    require_sense(depth < deepest && given.kind <= scalar::boolean && given.lanes <= 16 &&
                  (given.lanes == 0 || given.lanes == 3 || std::has_single_bit(given.lanes)));
    node member;
    member.name = given.name;
    member.host_name = given.host_name;
    member.source = &no_traits;
    member.group = given.group;
    member.packed = given.packed;
    member.offset = record.size;
    if (given.lanes == 0) {
      add_members(member, depth + 1, nodes);
    } else {
      member.kind = shape_kind::value;
      member.value = {given.kind, static_cast<std::uint8_t>(given.lanes)};
      member.size = data_size(member.value);
    }
    member.total_size = member.size;
    for (auto count = given.extents.rbegin(); count != given.extents.rend(); ++count) {
      require_sense(*count >= 1 && *count <= largest && member.total_size <= largest);
      member.dimensions.insert(member.dimensions.begin(), {*count, member.total_size});
      member.total_size *= *count;
    }
    record.total_size = record.size += member.total_size;
    require_sense(member.size > 0 && record.size <= largest);
    record.members.push_back(std::move(member));
  }
}

/// Schemas are never freed, since the library caches layouts by their addresses.
const schema& schema_of(const record_details& details) {
  static auto& root_shape = *new shape{.cpp_name = "the record"};
  static auto& made = *new std::deque<std::unique_ptr<schema>>;
  node root;
  root.type_name = details.type_name;
  root.source = &root_shape;
  std::span<const member_node> nodes = details.nodes;
  add_members(root, 0, nodes);
  require_sense(nodes.empty());
  return *made.emplace_back(schema_from(std::move(root)));
}

}  // namespace

std::string macro_record::source_for(std::string source, const device_layout& layout) const {
  record_details other = described.details;
  const std::vector<field_option> options = parse_options(*type, layout.text);
  auto option = options.begin();
  for (member_node& each : other.nodes) {
    if (each.lanes == 0) continue;
    each.group = option->group;
    each.packed = option++->packed;
  }
  const std::string present = view_source(*type);
  const std::size_t at = source.find(present);
  if (at == std::string::npos)
    throw error("its prelude is not one that this release can write again");
  return source.replace(at, present.size(), view_source(schema_of(other)));
}

std::string macro_record::traits(const device_layout& layout) const {
  record_layout record = described.layout;
  record.traits = described.details.traits;
  const std::vector<field_option> options = parse_options(*type, layout.text);
  layout_choice choice(record.direct_members.size());
  for (std::size_t index = 0; index < options.size(); ++index) {
    member_choice& member = choice[record.fields[index].member];
    member = {options[index].group, member.packed || options[index].packed};
  }
  return traits_for(record, choice);
}

const macro_record* macro_record_of(const record_layout& layout, const record_details& details) {
  if (details.nodes.empty()) return nullptr;
  static auto& known = *new std::map<std::string, macro_record>;
  const described_record described{layout, details};
  macro_record& record = known[encoded(described)];
  if (record.type == nullptr) {
    const schema& type = schema_of(details);
    require_sense(type.fields.size() == layout.fields.size());
    record = {described, &type};
  }
  return &record;
}

}  // namespace clsoa::profiler
