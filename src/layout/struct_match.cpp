#include "layout/struct_match.hpp"

#include "layout/grouped_layout.hpp"
#include "layout/schema_cache.hpp"
#include "layout/struct_comparison.hpp"
#include "schema/names.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

namespace clsoa::detail {
namespace {

using offset_map = std::vector<std::optional<std::size_t>>;

std::vector<std::string> layout_lines(std::string_view side, const schema& type) {
  constexpr std::size_t most_fields = 40;
  std::multimap<std::size_t, std::string> fields;
  for (const field& leaf : type.fields) {
    const std::string kind = leaf.is_bytes ? concat(leaf.size, " bytes") : device_name(leaf.type);
    const bool is_named = !leaf.route.empty();
    fields.emplace(leaf.host_offset, concat(kind, is_named ? " " + leaf.host_path : "",
                                            leaf.elements > 1 ? concat(" x ", leaf.elements) : ""));
  }
  std::vector<std::string> lines{
      concat(side, ": ", type.display_name(), ", ", type.record_size(), " bytes")};
  for (const auto& [offset, text] : fields) {
    if (lines.size() > most_fields) {
      lines.emplace_back("  ...");
      break;
    }
    lines.push_back(concat("  ", offset, ": ", text));
  }
  return lines;
}

std::string side_by_side(const schema& host, const schema& declared) {
  std::vector<std::string> left = layout_lines("host", host);
  std::vector<std::string> right = layout_lines("kernel", declared);
  const std::size_t width = std::ranges::max(left, {}, &std::string::size).size() + 4;
  left.resize(std::max(left.size(), right.size()));
  std::string text;
  for (std::size_t row = 0; row < left.size(); ++row) {
    if (row < right.size()) left[row].append(width - left[row].size(), ' ').append(right[row]);
    text += "\n  " + left[row];
  }
  return text;
}

[[noreturn]] void refuse_match(const schema& host, const schema& declared,
                               const std::string& reason, bool names_would_do) {
  throw error(concat(host.display_name(), " does not match the kernel's ", declared.display_name(),
                     ": ", reason, side_by_side(host, declared),
                     names_would_do ? "\nTo give the kernel the members of the same names, add:" +
                                          match_advice(host, "by_name")
                                    : "",
                     "\nTo give the kernel the host's bytes, as a buffer would, add:",
                     match_advice(host, "by_bytes")));
}

/// Nothing unless the field's elements stay whole, and evenly spaced in each dimension.
std::optional<placement> place_by(const offset_map& offsets, const field& leaf) {
  const std::size_t first = offsets[leaf.host_offset].value_or(0);
  placement at{.leaf = &leaf, .offset = first, .slot = leaf.size};
  for (const auto& [extent, stride] : leaf.dimensions) {
    at.steps.push_back(extent > 1 ? offsets[leaf.host_offset + stride].value_or(0) - first
                                  : stride);
  }
  for (std::size_t k = 0; k < leaf.elements; ++k) {
    for (std::size_t byte = 0; byte < leaf.size; ++byte) {
      if (offsets[leaf.host_offset_of(k) + byte] != at.address(0, k, 1) + byte) return std::nullopt;
    }
  }
  return at;
}

const device_layout& lay_out_by_name(const schema& host, const schema& declared,
                                     const offset_map& offsets) {
  std::vector<column> columns{{{}, declared.record_size(), 1, true}};
  for (const field& leaf : host.fields) {
    if (!offsets[leaf.host_offset]) {
      columns.push_back(grouped_columns({&leaf, 1}, {field_option{}}).front());
    } else if (std::optional<placement> at = place_by(offsets, leaf)) {
      columns.front().parts.push_back(std::move(*at));
    } else {
      refuse_match(host, declared, concat(leaf.host_path, " has another shape in the kernel"),
                   false);
    }
  }
  if (columns.front().parts.empty()) {
    refuse_match(host, declared, "they have no members in common", false);
  }
  return make_layout(host, std::move(columns), "declared");
}

struct_match make_match(const schema& host, const schema& declared) {
  const match_rule rule = host.root.source->match;
  const byte_comparison bytes = compare_bytes(host, declared);
  if (rule == match_rule::by_bytes || (rule == match_rule::automatic && bytes.difference.empty())) {
    return {&host, &declared, {}, &host_layout(host)};
  }
  name_comparison names = compare_names(host, declared);
  if (!names.conflict.empty()) {
    const bool is_opaque = host.root.kind == shape_kind::bytes;
    refuse_match(
        host, declared,
        is_opaque ? "their sizes differ, and clsoa cannot see the host's members" : names.conflict,
        false);
  }
  if (rule == match_rule::automatic &&
      (bytes.differs_only_in_names || !names.lone_member.empty())) {
    refuse_match(
        host, declared,
        concat(bytes.difference, names.lone_member.empty() ? "" : ", and ", names.lone_member),
        std::ranges::any_of(names.offsets, [](auto each) { return each.has_value(); }));
  }
  const device_layout& layout = lay_out_by_name(host, declared, names.offsets);
  return {&host, &declared, std::move(names.offsets), &layout};
}

struct_match make_bytes_match(const schema& host) {
  return {&host, nullptr, {}, &host_layout(host)};
}

}  // namespace

const struct_match& match_struct(const schema& host, const schema& declared) {
  // These are leaked, since kernels with static storage duration may outlive any static of ours.
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::pair<const schema*, const schema*>, struct_match>;
  const std::scoped_lock lock(mutex);
  const auto found = known.find({&host, &declared});
  if (found != known.end()) return found->second;
  return known.emplace(std::pair(&host, &declared), make_match(host, declared)).first->second;
}

const struct_match& match_bytes(const schema& host) { return cached<make_bytes_match>(host); }

std::string match_advice(const schema& host, std::string_view rule) {
  return traits_line(host.display_name(), concat("auto match = clsoa::", rule));
}

}  // namespace clsoa::detail
