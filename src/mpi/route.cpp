#include "mpi/route.hpp"

#include "algorithm/radix_sort.hpp"
#include "kernels/filter.hpp"
#include "kernels/route.hpp"
#include "launch/values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace clsoa::detail::mpi {
namespace {

using algorithm::chunking;
using algorithm::define;
using algorithm::dense_values;
using algorithm::scratch;
using algorithm::workshop;

// Indices have 32 bits, with room to run past the end by a chunk.
constexpr std::size_t most_slots = 4'000'000'000;

/// Entry `position` of the list is a record with a bad destination.
[[noreturn]] void refuse(const workshop& shop, const algorithm::strided_values& keys,
                         const scratch& list, std::size_t position, std::size_t ranks,
                         std::int64_t nowhere) {
  cl_uint record = 0;
  shop.on()->stream().read_now(list.get(), position * sizeof record,
                               std::as_writable_bytes(std::span(&record, 1)));
  std::vector<std::byte> key(data_size(keys.type));
  shop.on()->stream().read_now(keys.buffer, keys.offset + record * keys.stride, key);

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

route find_route(const workshop& shop, const container& records,
                 const algorithm::operand& destinations, std::size_t ranks, std::int64_t nowhere) {
  const algorithm::located_values keys = locate_values(shop, records, destinations);
  if (algorithm::is_floating(keys.type.kind) || keys.type.kind == scalar::boolean) {
    throw error("destinations must be integers; clsoa::computed<int> can work one out");
  }
  const std::size_t slots = keys.count * keys.type.lanes;
  if (slots > most_slots) {
    throw error(
        concat("there are ", slots, " destinations, and a rank can have at most ", most_slots));
  }
  route result{{}, {}, tally(ranks)};
  if (slots == 0) return result;

  const algorithm::program_text program{
      "route",
      concat(define("KEY", device_name({keys.type.kind})), define("LANES", keys.type.lanes),
             define("CLSOA_SUM", "uint")),
      {kernels::route, kernels::filter},
      18 * sizeof(cl_ushort)};
  const chunking chunks = shop.coarse_chunks(slots);
  const scratch flags = shop.borrow(round_up(slots, sizeof(cl_uchar16)));
  const scratch matches = shop.borrow(chunks.count * sizeof(cl_uint));
  shop.run(shop.kernel("flag_travellers", program), chunks.count, keys.buffer, keys.offset,
           keys.stride, static_cast<std::size_t>(nowhere), slots, chunks.size, flags, matches);
  const std::vector<cl_uint> found = shop.read<cl_uint>(matches, chunks.count);
  const std::size_t count = std::accumulate(found.begin(), found.end(), std::size_t{0});
  if (count == 0) return result;

  // Counts differ a little from call to call, and sizes that repeat are found in the pool.
  const std::size_t room = std::min(std::bit_ceil(count), slots);
  result.ascending = shop.borrow(room * sizeof(cl_uint));
  shop.run(shop.kernel("list_flagged", program), chunks.count, flags, matches, true, slots,
           chunks.size, result.ascending);
  const scratch targets = shop.borrow(room * sizeof(cl_uint));
  const chunking listed = shop.fine_chunks(count);
  shop.run(shop.kernel("address", program), listed.count, keys.buffer, keys.offset, keys.stride,
           ranks, count, listed.size, result.ascending, targets);

  algorithm::sort_key key{dense_values({scalar::u32}, count, targets.get())};
  key.bytes = (static_cast<std::size_t>(std::bit_width(ranks)) + 7) / 8;
  algorithm::sorted_pairs sorted =
      radix_sort(shop, key, {algorithm::cargo::kind::given, result.ascending.get()}, room);
  const scratch start_buffer = shop.borrow((ranks + 1) * sizeof(cl_uint));
  find_starts(shop, dense_values({scalar::u32}, count, sorted.keys.get()), ranks,
              start_buffer.get());
  const std::vector<cl_uint> starts = shop.read<cl_uint>(start_buffer, ranks + 1);
  if (starts[ranks] < count) refuse(shop, keys, sorted.cargo, starts[ranks], ranks, nowhere);

  for (std::size_t rank = 0; rank < ranks; ++rank)
    result.counts[rank] = starts[rank + 1] - starts[rank];
  result.by_rank = std::move(sorted.cargo);
  return result;
}

}  // namespace clsoa::detail::mpi
