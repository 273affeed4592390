#include "coalescing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <map>
#include <optional>

namespace clsoa::profiler {
namespace {

std::vector<byte_span> merged(std::vector<byte_span> spans) {
  std::ranges::sort(spans);
  std::vector<byte_span> result;
  for (const byte_span& each : spans) {
    if (result.empty() || each.begin > result.back().end) result.push_back(each);
    result.back().end = std::max(result.back().end, each.end);
  }
  return result;
}

std::vector<byte_span> bytes_touched(const warp_access& access) {
  std::vector<byte_span> spans;
  spans.reserve(access.lanes.size());
  for (const lane_address& each : access.lanes)
    spans.push_back({each.offset, each.offset + access.size});
  return merged(std::move(spans));
}

/// The distance from each lane to the next that is active, as if those between them were too.
std::optional<std::int64_t> step_after(const warp_access& access, std::size_t at) {
  const auto distance =
      static_cast<std::int64_t>(access.lanes[at + 1].offset - access.lanes[at].offset);
  const std::int64_t lanes = access.lanes[at + 1].lane - access.lanes[at].lane;
  return lanes > 0 && distance % lanes == 0 ? std::optional(distance / lanes) : std::nullopt;
}

/// The step that most lanes take. The others may be where a 2-D work-group begins a new row.
std::optional<std::int64_t> usual_step(const warp_access& access) {
  std::map<std::int64_t, std::size_t> votes;
  for (std::size_t at = 0; at + 1 < access.lanes.size(); ++at) {
    const std::optional<std::int64_t> step = step_after(access, at);
    if (step && 2 * ++votes[*step] >= access.lanes.size()) return step;
  }
  return std::nullopt;
}

/// Whether moving these bytes could save a sector.
bool straddles(byte_span span, std::size_t sector) {
  return (span.end - 1) / sector - span.begin / sector > (span.end - span.begin - 1) / sector;
}

bool any_row_straddles(const warp_access& access, std::int64_t step, std::size_t sector) {
  for (std::size_t first = 0, last = 0; first < access.lanes.size(); first = ++last) {
    while (last + 1 < access.lanes.size() && step_after(access, last) == step) ++last;
    const auto [low, high] = std::minmax(access.lanes[first].offset, access.lanes[last].offset);
    // Lanes that a branch switched off do not make the rest misaligned.
    const std::uint64_t edge =
        access.lanes[first].offset - access.lanes[first].lane * step + (step < 0 ? access.size : 0);
    if (straddles({low, high + access.size}, sector) && edge % sector != 0) return true;
  }
  return false;
}

}  // namespace

std::string_view name_of(pattern_kind kind) {
  return std::array{"coalesced", "broadcast", "strided", "misaligned",
                    "scattered"}[static_cast<std::size_t>(kind)];
}

std::string_view name_of(access_kind kind) {
  return std::array{"load", "store", "atomic"}[static_cast<std::size_t>(kind)];
}

pattern classify(const warp_access& access, std::size_t sector) {
  const std::vector<byte_span> spans = bytes_touched(access);
  std::size_t distinct = 0;
  for (const byte_span& each : spans) distinct += (each.end - each.begin) / access.size;
  const std::optional<std::int64_t> step = usual_step(access);
  // Each row of a 2-D work-group may have an address of its own.
  if (distinct == 1 || (step == 0 && distinct <= access.lanes.size() / 8))
    return {pattern_kind::broadcast};

  // A three-lane vector is followed by its padding.
  const std::int64_t padded = access.size % 3 == 0 ? access.size / 3 * 4 : access.size;
  if (step && (std::abs(*step) == access.size ||
               (std::abs(*step) == padded && std::has_single_bit(std::uint64_t(padded))))) {
    return {any_row_straddles(access, *step, sector) ? pattern_kind::misaligned
                                                     : pattern_kind::coalesced};
  }
  // The order of the lanes does not matter.
  if (spans.size() == 1)
    return {straddles(spans[0], sector) ? pattern_kind::misaligned : pattern_kind::coalesced};
  if (step && step != 0) return {pattern_kind::strided, *step};
  return {pattern_kind::scattered};
}

void find_pieces(const observed_parameter& parameter, std::uint64_t offset, std::size_t size,
                 std::vector<field_piece>& into) {
  into.clear();
  if (parameter.pointee.columns.empty()) return;
  const column_layout& column = parameter.pointee.columns[parameter.column];
  const std::uint64_t pitch =
      std::max<std::uint64_t>(parameter.size / (column.stride * column.planes), 1);
  const std::uint64_t end = offset + size;
  for (std::uint64_t slot = offset / column.stride; slot * column.stride < end; ++slot) {
    const std::size_t plane = std::min(slot / pitch, column.planes - 1);
    for (const field_run& run : column.runs) {
      const std::uint64_t start = slot * column.stride + run.offset;
      if (start >= end) break;
      const std::size_t data = parameter.pointee.fields[run.field].data_size();
      for (std::size_t k = offset > start ? (offset - start) / run.step : 0;
           k < run.count && start + k * run.step < end; ++k) {
        const std::uint64_t element = start + k * run.step;
        const std::uint64_t from = std::max(element, offset);
        const std::uint64_t to = std::min(element + data, end);
        if (from < to)
          into.push_back({run.field, plane + run.first_element + k, slot - plane * pitch,
                          from - element, to - from, from});
      }
    }
  }
}

std::vector<byte_span> bytes_used(const warp_access& access, const observed_parameter& parameter) {
  if (parameter.pointee.columns.empty()) return bytes_touched(access);
  // Otherwise the kernel has cast the pointer, and what looks like padding may be data.
  const std::size_t stride = parameter.pointee.columns[parameter.column].stride;
  const auto is_in_step = [&](const lane_address& each) {
    return each.offset % stride == access.lanes[0].offset % stride;
  };
  std::vector<field_piece> pieces;
  find_pieces(parameter, access.lanes[0].offset, access.size, pieces);
  if (pieces.empty() || !std::ranges::all_of(access.lanes, is_in_step))
    return bytes_touched(access);

  std::vector<byte_span> spans;
  for (const lane_address& lane : access.lanes) {
    for (const field_piece& piece : pieces) {
      const std::uint64_t begin = lane.offset + (piece.offset - access.lanes[0].offset);
      spans.push_back({begin, begin + piece.size});
    }
  }
  return merged(std::move(spans));
}

std::vector<std::uint64_t> sectors_of(const warp_access& access, std::size_t first,
                                      std::size_t size, std::size_t sector) {
  std::vector<std::uint64_t> sectors;
  for (const lane_address& each : access.lanes) {
    const std::uint64_t begin = each.offset + first;
    for (std::uint64_t at = begin / sector; at <= (begin + size - 1) / sector; ++at)
      sectors.push_back(at);
  }
  std::ranges::sort(sectors);
  sectors.erase(std::unique(sectors.begin(), sectors.end()), sectors.end());
  return sectors;
}

access_cost cost_of(const warp_access& access, const observation& launch, std::size_t sector) {
  access_cost cost;
  const std::size_t width = std::min(launch.sites[access.site].alignment, widest_request);
  for (std::size_t first = 0; first < access.size; first += width) {
    ++cost.requests;
    cost.sectors += sectors_of(access, first, std::min(width, access.size - first), sector).size();
  }
  for (const byte_span& each : bytes_used(access, launch.parameters[access.parameter]))
    cost.bytes_used += each.end - each.begin;
  cost.bytes_moved =
      sector *
      (cost.requests == 1 ? cost.sectors : sectors_of(access, 0, access.size, sector).size());
  return cost;
}

}  // namespace clsoa::profiler
