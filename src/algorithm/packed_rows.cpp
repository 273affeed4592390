#include "algorithm/packed_rows.hpp"

#include "kernels/packed_rows.hpp"

#include <algorithm>
#include <functional>

namespace clsoa::detail::algorithm {
namespace {

constexpr std::size_t quad = sizeof(cl_uint4);
constexpr std::size_t widest_row = 128;
constexpr std::size_t most_planes = 32;  // Each takes two kernel parameters.
/// An element this wide is worth a trip to memory by itself.
constexpr std::size_t wide_element = 64;

struct plane {
  std::size_t column = 0;
  std::size_t index = 0;
  std::size_t stride = 0;
};

struct packed_rows {
  std::vector<plane> planes;
  std::size_t bytes = 0;

  [[nodiscard]] std::size_t quads() const { return (bytes + quad - 1) / quad; }
};

std::vector<plane> narrow_planes(const device_layout& layout, std::span<const std::size_t> which) {
  std::vector<plane> narrow;
  for (const std::size_t index : which) {
    const column& each = layout.columns[index];
    if (each.stride >= wide_element) continue;
    for (std::size_t k = 0; k < each.planes; ++k) narrow.push_back({index, k, each.stride});
  }
  return narrow;
}

std::size_t row_limit_for(const algorithm_context& context, std::size_t records) {
  return std::min<std::size_t>(widest_row,
                               context.on()->caps().max_allocation / records / quad * quad);
}

std::vector<packed_rows> make_row_formats(std::vector<plane> planes, std::size_t row_limit) {
  // Widest unit first, so that a row needs no padding between its planes.
  std::ranges::stable_sort(planes, std::greater(),
                           [](const plane& each) { return element_units(each.stride).size; });
  std::vector<packed_rows> formats(1);
  for (const plane& each : planes) {
    if (formats.back().bytes + each.stride > row_limit ||
        formats.back().planes.size() == most_planes) {
      formats.emplace_back();
    }
    formats.back().planes.push_back(each);
    formats.back().bytes += each.stride;
  }
  return formats;
}

program_text program_for(const packed_rows& rows, index_list indices) {
  std::string pieces;
  std::size_t number = 0;
  for (const plane& each : rows.planes) {
    const element_units units(each.stride);
    pieces += concat(" X(", number++, ", ", units.name, ", ", units.count, ')');
  }
  return {"packed_rows",
          concat(define("PIECES(X)", pieces), define("QUADS", rows.quads()),
                 define("INDEX", unsigned_name(indices.width))),
          {kernels::packed_rows},
          (rows.quads() | 1) * quad};
}

argument_pack with_planes(argument_pack arguments, const packed_rows& rows,
                          const device_columns& of) {
  for (const plane& each : rows.planes) {
    arguments.add(of.buffers[each.column].get());
    arguments.add(each.index * of.capacity);
  }
  return arguments;
}

}  // namespace

bool packing_pays(const algorithm_context& context, const device_layout& layout,
                  std::span<const std::size_t> which, std::size_t from_count, std::size_t count) {
  const std::size_t planes = narrow_planes(layout, which).size();
  const std::size_t fewest_planes = context.path() == device_path::serial ? 3 : 2;
  // Two planes save only one trip, so they must be further from fitting in the cache.
  const std::size_t fewest_records = tuning.fewest_packed * (planes == 2 ? 2 : 1);
  // Packing reads every record, so most of them should be wanted.
  return planes >= fewest_planes && from_count >= fewest_records && count >= from_count / 2 &&
         row_limit_for(context, from_count) >= wide_element;
}

void gather_at_random(const algorithm_context& context, const device_columns& from,
                      std::size_t from_count, const device_columns& to,
                      std::span<const std::size_t> which, index_list indices) {
  if (!packing_pays(context, *from.layout, which, from_count, indices.count)) {
    return gather_columns(context, from, 0, to, 0, which, indices);
  }
  std::vector<std::size_t> wide(which.begin(), which.end());
  std::erase_if(
      wide, [&](std::size_t index) { return from.layout->columns[index].stride < wide_element; });
  gather_columns(context, from, 0, to, 0, wide, indices);

  const std::vector<packed_rows> formats =
      make_row_formats(narrow_planes(*from.layout, which), row_limit_for(context, from_count));
  const std::size_t quads = std::ranges::max(formats, {}, &packed_rows::bytes).quads();
  const scratch rows = context.borrow(from_count * quads * quad);
  const chunking packed = context.fine_chunks(from_count);
  const chunking gathered = context.fine_chunks(indices.count);
  for (const packed_rows& each : formats) {
    const program_text program = program_for(each, indices);
    context.run(context.kernel("pack_rows", program), packed.count,
                with_planes(argument_pack(rows, from_count, packed.size), each, from));
    context.run(
        context.kernel("gather_rows", program), gathered.count,
        with_planes(argument_pack(rows, indices.buffer, indices.count, gathered.size), each, to));
  }
}

}  // namespace clsoa::detail::algorithm
