#include "mpi/route.hpp"

#include "algorithm/radix_sort.hpp"
#include "kernels/filter.hpp"
#include "kernels/route.hpp"
#include "schema/value_conversion.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace clsoa::detail::mpi {
namespace {

using algorithm::algorithm_context;
using algorithm::chunking;
using algorithm::dense_values;
using algorithm::scratch;

// Indices have 32 bits, with room to run past the end by a chunk.
constexpr std::size_t most_slots = 4'000'000'000;

/// Entry `position` of the list is a record with a bad destination.
[[noreturn]] void refuse(const algorithm_context& context, const algorithm::strided_values& keys,
                         const scratch& list, std::size_t position, std::size_t ranks,
                         std::int64_t nowhere) {
  cl_uint record = 0;
  context.on()->stream().read_now(list.get(), position * sizeof record,
                                  std::as_writable_bytes(std::span(&record, 1)));
  std::vector<std::byte> key(data_size(keys.type));
  context.on()->stream().read_now(keys.buffer, keys.offset + record * keys.stride, key);

  const bool is_signed = algorithm::is_signed_integer(keys.type.kind);
  std::array<std::int64_t, 16> lanes{};
  convert_value(keys.type, key.data(), {is_signed ? scalar::i64 : scalar::u64, keys.type.lanes},
                reinterpret_cast<std::byte*>(lanes.data()));
  const std::int64_t bad = *std::ranges::find_if(lanes, [&](std::int64_t each) {
    return each != nowhere && static_cast<std::uint64_t>(each) >= ranks;
  });
  throw error(concat("record ", record, " has destination ",
                     is_signed ? concat(bad) : concat(static_cast<std::uint64_t>(bad)),
                     ", but the ranks are 0 to ", ranks - 1,
                     nowhere < 0 ? ", or -1 for none" : ""));
}

}  // namespace

route find_route(const algorithm_context& context, const container& records,
                 const algorithm::operand& destinations, std::size_t ranks, std::int64_t nowhere) {
  const algorithm::located_values keys = locate_values(context, records, destinations);
  if (algorithm::is_floating(keys.type.kind) || keys.type.kind == scalar::boolean) {
    throw error("destinations must be integers; clsoa::computed<int> can work one out");
  }
  const std::size_t slots = keys.count * keys.type.lanes;
  if (slots > most_slots) {
    throw error(
        concat("there are ", slots, " destinations, and a rank can have at most ", most_slots));
  }
  route result{{}, {}, rank_counts(ranks)};
  if (slots == 0) return result;

  const algorithm::program_text program{
      "route",
      concat(define("KEY", device_name({keys.type.kind})), define("LANES", keys.type.lanes),
             define("CLSOA_SUM", "uint")),
      {kernels::route, kernels::filter},
      18 * sizeof(cl_ushort)};
  const chunking chunks = context.coarse_chunks(slots);
  const scratch flags = context.borrow(round_up(slots, sizeof(cl_uchar16)));
  const scratch matches = context.borrow(chunks.count * sizeof(cl_uint));
  context.run(context.kernel("flag_leaving", program), chunks.count, keys.buffer, keys.offset,
              keys.stride, static_cast<std::size_t>(nowhere), slots, chunks.size, flags, matches);
  const std::vector<cl_uint> found = context.read<cl_uint>(matches, chunks.count);
  const std::size_t count = std::accumulate(found.begin(), found.end(), std::size_t{0});
  if (count == 0) return result;

  // Counts differ a little from call to call, and sizes that repeat are found in the pool.
  const std::size_t room = std::min(std::bit_ceil(count), slots);
  result.ascending = context.borrow(room * sizeof(cl_uint));
  context.run(context.kernel("list_flagged", program), chunks.count, flags, matches, true, slots,
              chunks.size, result.ascending);
  const scratch targets = context.borrow(room * sizeof(cl_uint));
  const chunking listed = context.fine_chunks(count);
  context.run(context.kernel("address", program), listed.count, keys.buffer, keys.offset,
              keys.stride, ranks, count, listed.size, result.ascending, targets);

  algorithm::sort_key key{dense_values({scalar::u32}, count, targets.get())};
  key.bytes = (static_cast<std::size_t>(std::bit_width(ranks)) + 7) / 8;
  algorithm::sorted_pairs sorted =
      radix_sort(context, key, {algorithm::payload::kind::given, result.ascending.get()}, room);
  const scratch start_buffer = context.borrow((ranks + 1) * sizeof(cl_uint));
  find_starts(context, dense_values({scalar::u32}, count, sorted.keys.get()), ranks,
              start_buffer.get());
  const std::vector<cl_uint> starts = context.read<cl_uint>(start_buffer, ranks + 1);
  if (starts[ranks] < count) refuse(context, keys, sorted.payload, starts[ranks], ranks, nowhere);

  for (std::size_t rank = 0; rank < ranks; ++rank)
    result.counts[rank] = starts[rank + 1] - starts[rank];
  result.by_rank = std::move(sorted.payload);
  return result;
}

}  // namespace clsoa::detail::mpi
