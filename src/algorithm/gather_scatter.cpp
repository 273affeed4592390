#include "algorithm/gather_scatter.hpp"

#include "algorithm/packed_rows.hpp"
#include "algorithm/pending_records.hpp"
#include "algorithm/reduce.hpp"
#include "kernels/column_slots.hpp"
#include "kernels/gather.hpp"
#include "kernels/scatter.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace clsoa::detail::algorithm {
namespace {

program_text program_for(const column& moved, index_list indices) {
  const element_units units(moved.stride);
  return {"scatter",
          concat(define("UNIT", units.name), define("UNITS", units.count),
                 define("INDEX", unsigned_name(indices.width))),
          {kernels::scatter}};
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

std::size_t column_batch::planes() const {
  std::size_t total = 0;
  for (const std::size_t index : which) total += from->layout->columns[index].planes;
  return total;
}

void column_batch::add_to(argument_pack& arguments) const {
  arguments.add_all(which.empty() ? 0 : from->capacity, which.empty() ? 0 : to->capacity);
  for (const std::size_t index : which) {
    const column& each = from->layout->columns[index];
    arguments.add_all((*from)[index], (*to)[index], each.stride, each.planes);
  }
  for (std::size_t slot = which.size(); slot < most_columns; ++slot) {
    arguments.add_all(cl_mem{}, cl_mem{}, std::size_t{0}, std::size_t{0});
  }
}

void gather_columns(const algorithm_context& context, const device_columns& from,
                    std::size_t from_first, const device_columns& to, std::size_t to_first,
                    std::span<const std::size_t> which, index_list indices) {
  if (indices.count == 0 || which.empty()) return;
  const chunking chunks = context.fine_chunks(indices.count);
  const group_kernel kernel = context.kernel(
      "gather", {"gather",
                 define("INDEX", unsigned_name(indices.width)) + define("GATHER_KERNEL"),
                 {kernels::column_slots, kernels::gather}});
  while (!which.empty()) {
    const column_batch batch{&from, &to,
                             which.first(std::min(which.size(), column_batch::most_columns))};
    argument_pack arguments(indices.buffer, indices.count, chunks.size, chunks.count, from_first,
                            to_first);
    batch.add_to(arguments);
    context.run(kernel, chunks.count * batch.planes(), arguments);
    which = which.subspan(batch.which.size());
  }
}

void gather(const container& from, const container& indices, container& to) {
  as_algorithm("gather", from, [&] {
    const algorithm_context context({&from, &indices, &to});
    const index_list list = checked_indices(context, indices, from.size());
    const device_layout& layout = from.present_layout();
    pending_records result(context, to, layout, list.count);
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
