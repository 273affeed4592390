#include "algorithm/move.hpp"

#include "algorithm/packed_rows.hpp"
#include "algorithm/reduce.hpp"
#include "algorithm/replacement.hpp"
#include "kernels/move.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace clsoa::detail::algorithm {
namespace {

program_text program_for(const column& moved, index_list indices) {
  const element_units units(moved.stride);
  return {"move",
          concat(define("UNIT", units.name), define("UNITS", units.count),
                 define("INDEX", unsigned_name(indices.width))),
          {kernels::move}};
}

index_list checked_indices(const algorithm_context& context, const container& indices,
                           std::size_t limit) {
  const strided_values values = own_values(context, indices);
  require_below(context, values, limit, "index", "records");
  return {values.buffer, values.count, values.stride};
}

void scatter_columns(const algorithm_context& context, const container& from, index_list indices,
                     container& to) {
  const device_layout& common = to.layout_for(from.present_layout());
  const std::vector<column>& layout = common.columns;
  const device_access input(from, context.on(), common, access_mode::read);
  const device_columns& source = input.columns();

  // This writes in place, so all that can be refused comes first.
  std::vector<group_kernel> movers;
  movers.reserve(layout.size());
  for (const column& each : layout) {
    movers.push_back(context.kernel("scatter", program_for(each, indices)));
  }
  const scratch winners = context.borrow(to.size() * sizeof(cl_uint));
  const chunking chunks = context.fine_chunks(indices.count);
  const group_kernel elect = context.kernel("elect", program_for(layout[0], indices));
  for (const bool resets : {true, false}) {
    context.run(elect, chunks.count, indices.buffer, winners, resets, indices.count, chunks.size);
  }

  device_access output(to, context.on(), common, access_mode::write);
  for (const memory& each : source.buffers) output.require_apart(each.get(), "an input column");
  output.require_apart(indices.buffer, "the list of indices");
  const device_columns& target = output.columns();
  output.commit_after([&] {
    for (std::size_t index = 0; index < layout.size(); ++index) {
      context.run(movers[index], chunks.count * layout[index].planes, source.buffers[index].get(),
                  source.capacity, target.buffers[index].get(), target.capacity, indices.buffer,
                  winners, indices.count, chunks.size, chunks.count);
    }
  });
}

}  // namespace

element_units::element_units(std::size_t stride)
    : size(std::min(std::size_t{1} << std::countr_zero(stride), sizeof(cl_uint4))),
      count(stride / size),
      name(size == sizeof(cl_uint4) ? "uint4" : unsigned_name(size)) {}

void gather_columns(const algorithm_context& context, const device_columns& from,
                    std::size_t from_first, const device_columns& to, std::size_t to_first,
                    std::span<const std::size_t> which, index_list indices) {
  if (indices.count == 0) return;
  const chunking chunks = context.fine_chunks(indices.count);
  for (const std::size_t index : which) {
    const column& each = from.layout->columns[index];
    context.run(context.kernel("gather", program_for(each, indices)), chunks.count * each.planes,
                from.buffers[index].get(), from.capacity, from_first, to.buffers[index].get(),
                to.capacity, to_first, indices.buffer, indices.count, chunks.size, chunks.count);
  }
}

void gather(const container& from, const container& indices, container& to) {
  as_algorithm("gather", from, [&] {
    const algorithm_context context({&from, &indices, &to});
    const index_list list = checked_indices(context, indices, from.size());
    const device_layout& layout = from.present_layout();
    replacement result(context, to, layout, list.count);
    if (list.count > 0) {
      const device_access input(from, context.on(), layout, access_mode::read);
      gather_at_random(context, input.columns(), from.size(), result.allocate(),
                       layout.all_columns(), list);
    }
    result.install();
  });
}

void scatter(const container& from, const container& indices, container& to) {
  as_algorithm("scatter", from, [&] {
    if (indices.size() != from.size()) {
      throw error(concat("there are ", indices.size(), " indices; give one for each record"));
    }
    if (&to == &from || &to == &indices) {
      throw error("the output is also an input; scatter from a copy");
    }
    if (from.size() > std::numeric_limits<cl_uint>::max()) {
      throw error("at most 4294967295 records can be scattered at once");
    }
    const algorithm_context context({&from, &indices, &to});
    const index_list list = checked_indices(context, indices, to.size());
    if (list.count > 0) scatter_columns(context, from, list, to);
  });
}

}  // namespace clsoa::detail::algorithm
