#include "source/struct_layout.hpp"

#include "source/errors.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace clsoa::detail::source {
namespace {

/// `aligned` overrides `packed`, and #pragma pack overrides both.
std::size_t member_alignment(const declarator& declared, bool is_packed, std::size_t packing) {
  const std::size_t natural =
      is_packed || declared.attributes.is_packed ? 1 : declared.type.alignment();
  const std::size_t wanted = std::max(natural, declared.attributes.alignment);
  return packing != 0 ? std::min(wanted, packing) : wanted;
}

/// What `#pragma pack(action, label, value)` says. Each part is optional.
struct pack_request {
  std::string_view action;
  std::string_view label;
  std::optional<std::size_t> value;
};

pack_request pack_request_in(std::span<const token> operands) {
  pack_request request;
  for (const token& word : operands) {
    if (word.is_identifier()) (request.action.empty() ? request.action : request.label) = word.text;
    if (const auto number = literal_value(word, scalar::i32)) request.value = number->bits;
  }
  if (request.action.empty() && !request.value) request.value = 0;
  return request;
}

}  // namespace

void lay_out(data_type& record, std::span<const declarator> members,
             const layout_attributes& attributes, std::size_t packing, const token& where) {
  data_type result{.kind = record.kind, .name = record.name, .is_complete = true};
  for (const declarator& each : members) {
    const std::size_t alignment = member_alignment(each, attributes.is_packed, packing);
    const std::size_t offset =
        record.kind == type_kind::union_ ? 0 : round_up(result.size, alignment);
    result.members.push_back({each.name, each.type, offset});
    result.size = std::max(result.size, offset + each.type->size);
    result.alignment = std::max(result.alignment, alignment);
    result.depth = std::max(result.depth, each.type->depth + 1);
    result.nested_members += 1 + each.type->nested_members;
  }
  result.alignment = std::max(result.alignment, attributes.alignment);
  result.size = round_up(result.size, result.alignment);
  require_within(type_size_limit, result.size, where);
  require_within(type_depth_limit, result.depth, where);
  require_within(member_limit, result.nested_members, where);
  record = std::move(result);
}

packing_pragmas::packing_pragmas(std::span<const pragma> pragmas) {
  std::vector<std::pair<std::string_view, std::size_t>> pushed;
  std::size_t current = 0;
  for (const pragma& each : pragmas) {
    if (each.words[0] != "pack") continue;
    const auto [action, label, value] = pack_request_in(std::span(each.words).subspan(1));
    // Compilers ignore the whole pragma for any other value.
    if (value && *value != 0 && (*value > 16 || !std::has_single_bit(*value))) continue;
    if (action == "push") {
      require_within(nesting_limit, pushed.size() + 1, each.words[0]);
      pushed.emplace_back(label, current);
    }
    for (std::size_t at = pushed.size(); action == "pop" && at-- > 0;) {
      if (!label.empty() && pushed[at].first != label) continue;
      current = pushed[at].second;
      pushed.resize(at);
      break;
    }
    changes_[each.position] = current = value.value_or(current);
  }
}

}  // namespace clsoa::detail::source
