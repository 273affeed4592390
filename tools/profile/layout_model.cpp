#include "layout_model.hpp"

#include "coalescing.hpp"
#include "layout/grouped_layout.hpp"
#include "profile/hash.hpp"
#include "profile/serialization.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace clsoa::profiler {
namespace {

// Each layout that is tried goes through all the traffic, so only this much of a launch is kept.
constexpr std::size_t enough_lanes = 1 << 13;
constexpr std::size_t most_lanes = 1 << 16;

/// One launch's share of a record's traffic.
struct launch_traffic {
  std::vector<group_traffic> groups;
  std::uint32_t last_group = 0;
  std::size_t lanes_kept = 0;
  std::size_t lanes_seen = 0;

  [[nodiscard]] bool has_room_for(const warp_access& access) const {
    return lanes_kept < (access.group == last_group ? most_lanes : enough_lanes);
  }

  void keep(const warp_access& access, const observation& seen, std::size_t container) {
    if (std::exchange(last_group, access.group) != access.group || groups.empty())
      groups.emplace_back();
    lanes_kept += access.lanes.size();
    // The n-th piece of one lane goes with the n-th of the others.
    std::map<std::pair<std::size_t, std::size_t>, std::vector<field_access::lane>> parts;
    std::vector<field_piece> pieces;
    for (const lane_address& lane : access.lanes) {
      find_pieces(seen.parameters[access.parameter], lane.offset, access.size, pieces);
      std::size_t place = 0;
      for (const field_piece& each : pieces) {
        parts[{each.field, place++}].push_back(
            {each.record, static_cast<std::uint32_t>(each.element),
             static_cast<std::uint16_t>(each.within), static_cast<std::uint16_t>(each.size)});
      }
    }
    for (auto& [key, lanes] : parts)
      groups.back().accesses.push_back(
          {container, key.first, seen.sites[access.site].kind, std::move(lanes)});
  }
};

/// A field that clsoa lays out as it would this one. A union counts as an array of words.
field stand_in_for(const field_layout& leaf) {
  constexpr std::array words{scalar::u8, scalar::u16, scalar::u32, scalar::u64};
  const scalar word = words[std::min(std::countr_zero(leaf.lane_size), 3)];
  field result;
  result.type = {word, static_cast<std::uint8_t>(leaf.lanes)};
  result.size = data_size(result.type);
  result.elements = leaf.elements * (leaf.lane_size / size_of(word));
  return result;
}

/// Where a field's elements lie.
struct field_home {
  std::size_t column = 0;
  std::size_t stride = 0;
  bool has_planes = false;
  std::vector<field_run> runs;

  [[nodiscard]] std::size_t offset_of(std::size_t element) const {
    if (has_planes || runs.empty()) return 0;
    const field_run& run =
        *std::prev(std::ranges::upper_bound(runs, element, {}, &field_run::first_element));
    return run.offset + (element - run.first_element) * run.step;
  }
};

std::vector<field_home> homes_in(const record_layout& layout) {
  std::vector<field_home> homes(layout.fields.size());
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const column_layout& column = layout.columns[index];
    for (const field_run& run : column.runs) {
      field_home& home = homes[run.field];
      home.column = index;
      home.stride = column.stride;
      home.has_planes = column.planes > 1;
      home.runs.push_back(run);
    }
  }
  return homes;
}

/// Leaves each value once, and returns how many there are.
double deduplicate(std::vector<std::uint64_t>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return static_cast<double>(values.size());
}

}  // namespace

void add_traffic(record_traffic& traffic, const observation& seen, double weight,
                 std::size_t sector) {
  std::vector<record_use*> uses;
  std::vector<std::size_t> containers;
  for (const observed_parameter& each : seen.parameters) {
    containers.push_back(std::ranges::find(seen.parameters, each.name, &observed_parameter::name) -
                         seen.parameters.begin());
    uses.push_back(nullptr);
  }
  std::map<record_use*, launch_traffic> shares;
  for (const warp_access& access : seen.accesses) {
    const record_layout& layout = seen.parameters[access.parameter].pointee;
    if (layout.name.empty()) continue;
    record_use*& use = uses[access.parameter];
    if (use == nullptr) {
      std::string key;
      encode(key, layout);
      use = &traffic[{layout.name, key}];
      use->layout = layout;
      use->kernels.insert(seen.kernel);
    }
    if (access.lanes.size() > 1 && classify(access, sector).kind == pattern_kind::broadcast)
      continue;
    launch_traffic& share = shares[use];
    share.lanes_seen += access.lanes.size();
    if (share.has_room_for(access)) share.keep(access, seen, containers[access.parameter]);
  }
  for (auto& [use, share] : shares) {
    for (group_traffic& group : share.groups) {
      group.weight =
          weight * static_cast<double>(share.lanes_seen) / static_cast<double>(share.lanes_kept);
      use->groups.push_back(std::move(group));
    }
  }
}

record_layout laid_out(const record_layout& record, const layout_choice& choice) {
  std::vector<field> fields;
  std::vector<field_option> options;
  for (const field_layout& leaf : record.fields) {
    fields.push_back(stand_in_for(leaf));
    options.push_back({choice[leaf.member].group, choice[leaf.member].packed && leaf.lanes == 3});
  }

  record_layout result = record;
  result.columns.clear();
  for (const column& each : grouped_columns(fields, options)) {
    column_layout& made = result.columns.emplace_back(column_layout{each.stride, each.planes, {}});
    for (const placement& part : each.parts) {
      const auto index = static_cast<std::size_t>(part.leaf - fields.data());
      field_layout& leaf = result.fields[index];
      leaf.packed = part.is_packed();
      made.runs.push_back({index, part.offset, 0, each.interleaved ? leaf.elements : 1,
                           part.leaf->elements / leaf.elements * part.slot});
    }
  }
  return result;
}

layout_cost cost_under(const record_layout& layout, const std::vector<group_traffic>& groups,
                       std::size_t sector) {
  const std::vector<field_home> homes = homes_in(layout);
  const auto shift = static_cast<unsigned>(std::countr_zero(sector));
  layout_cost cost;
  std::vector<std::uint64_t> of_group;
  std::vector<std::uint64_t> of_access;
  for (const group_traffic& group : groups) {
    const double scale = group.weight * static_cast<double>(sector);
    of_group.clear();
    for (const field_access& access : group.accesses) {
      const field_home& home = homes[access.field];
      const std::uint64_t buffer =
          mix(mix(mix(0, access.container), home.column), static_cast<std::uint64_t>(access.kind));
      of_access.clear();
      for (const field_access::lane& lane : access.lanes) {
        const std::uint64_t plane = home.has_planes ? mix(buffer, lane.element) : buffer;
        const std::uint64_t begin =
            lane.record * home.stride + home.offset_of(lane.element) + lane.within;
        for (std::uint64_t at = begin >> shift; at << shift < begin + lane.size; ++at)
          of_access.push_back(plane + at);
      }
      // A packed vector is fetched a lane at a time.
      const field_layout& leaf = layout.fields[access.field];
      const std::size_t width = leaf.packed ? leaf.lane_size : widest_request;
      const std::size_t requests = (access.lanes[0].size + width - 1) / width;
      cost.cache_bytes += scale * deduplicate(of_access) * static_cast<double>(requests);
      of_group.insert(of_group.end(), of_access.begin(), of_access.end());
    }
    cost.memory_bytes += scale * deduplicate(of_group);
  }
  return cost;
}

}  // namespace clsoa::profiler
