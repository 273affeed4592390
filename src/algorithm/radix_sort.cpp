#include "algorithm/radix_sort.hpp"

#include "algorithm/reduce.hpp"
#include "kernels/column_slots.hpp"
#include "kernels/gather.hpp"
#include "kernels/radix_key.hpp"
#include "kernels/radix_pass_nvidia.hpp"
#include "kernels/radix_sort.hpp"
#include "kernels/rank_sort.hpp"
#include "kernels/sort_nvidia.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

constexpr std::size_t digits = 256;

program_text portable_program(scalar kind) {
  return {"radix_sort",
          key_macros(kind) + define("CLSOA_SUM", "ulong"),
          {kernels::radix_key, kernels::radix_sort},
          8 * sizeof(cl_uint) + sizeof(cl_ulong)};
}

/// What every pass of one sort has in common.
struct sort_job {
  const algorithm_context& context;
  const strided_values& keys;
  payload carried;
  std::size_t capacity;
  std::size_t passes;
  cl_ulong flip;

  /// The order in which the keys are to be read, or null.
  [[nodiscard]] cl_mem order() const {
    return carried.is == payload::kind::permutation ? carried.buffer : nullptr;
  }
  [[nodiscard]] scratch borrow_keys() const {
    return context.borrow(capacity * size_of(keys.type.kind));
  }
  /// Room for the keys in a row, unless that is how they lie already.
  [[nodiscard]] scratch borrow_collected() const {
    return order() != nullptr || !keys.is_dense() ? borrow_keys() : scratch();
  }
  [[nodiscard]] sorted_pairs borrow_pairs() const {
    const bool has_payload = carried.is != payload::kind::none;
    return {borrow_keys(), has_payload ? context.borrow(capacity * sizeof(cl_uint)) : scratch()};
  }
};

sorted_pairs sort_in_passes(const sort_job& job) {
  const algorithm_context& context = job.context;
  const strided_values& given = job.keys;
  const program_text program = portable_program(given.type.kind);
  sorted_pairs latest{job.borrow_collected(), {}};
  cl_mem keys = given.buffer;
  cl_mem values = job.carried.buffer;
  if (latest.keys.get() != nullptr) {
    keys = latest.keys.get();
    const chunking fine = context.fine_chunks(given.count);
    context.run(context.kernel("collect_keys", program), fine.count, given.buffer, given.offset,
                given.stride, job.order(), given.count, fine.size, keys);
  }

  const chunking chunks = context.coarse_chunks(given.count);
  const scratch table = context.borrow(digits * chunks.count * sizeof(cl_ulong));
  for (std::size_t pass = 0; pass < job.passes; ++pass) {
    sorted_pairs next = job.borrow_pairs();
    context.run(context.kernel("count_digits", program), chunks.count, keys, job.flip, 8 * pass,
                given.count, chunks.size, table);
    scan_values(context, dense_values({scalar::u64}, digits * chunks.count, table.get()),
                {scalar::u64}, false, table.get());
    context.run(context.kernel("move_by_digit", program), chunks.count, keys, values, job.flip,
                8 * pass, given.count, chunks.size, table, next.keys, next.payload);
    latest = std::move(next);
    keys = latest.keys.get();
    values = latest.payload.get();
  }
  return latest;
}

bool suits_rank_sort(const sort_job& job) {
  const std::size_t most = tuning.most_comparisons * job.context.on()->caps().compute_units;
  return job.context.path() != device_path::serial && job.keys.count <= most / job.keys.count;
}

sorted_pairs sort_by_ranks(const sort_job& job, const column_batch& moved) {
  constexpr std::size_t most_share = 16, tile_each = 8;
  const strided_values& given = job.keys;
  const group_kernel kernel = job.context.kernel(
      "rank_sort", {"rank_sort",
                    concat(key_macros(given.type.kind), define("MOST_SHARE", most_share),
                           define("TILE_EACH", tile_each)),
                    {kernels::radix_key, kernels::column_slots, kernels::rank_sort},
                    tile_each * size_of(given.type.kind)});
  sorted_pairs sorted = job.borrow_pairs();
  argument_pack arguments(given.buffer, given.offset, given.stride, job.order(), job.carried.buffer,
                          job.flip, given.count, sorted.keys, sorted.payload, moved.planes());
  moved.add_to(arguments);
  job.context.run(kernel, (given.count - 1) / std::min(most_share, kernel.group_size) + 1,
                  arguments);
  return sorted;
}

/// As many keys for each work-item as fit in the 48 KB of local memory that a work-group may have.
std::size_t most_keys_per_item(scalar kind) { return size_of(kind) == 8 ? 12 : 16; }

/// The kernel of kernels/sort_nvidia.cl, if it suits the device and the job.
std::optional<group_kernel> one_launch_kernel(const sort_job& job) {
  constexpr std::size_t most_keys = (std::size_t{1} << 30) - (1 << 16);  // Counts have 30 bits.
  if (job.context.path() != device_path::nvidia || job.keys.count > most_keys) return std::nullopt;
  const scalar kind = job.keys.type.kind;
  const group_kernel kernel = job.context.kernel(
      "sort", {"sort_nvidia",
               concat(key_macros(kind), define("MOST_EACH", most_keys_per_item(kind)),
                      define("LOOK", 4), define("INDEX", "uint")),
               {kernels::radix_key, kernels::column_slots, kernels::gather,
                kernels::radix_pass_nvidia, kernels::sort_nvidia}});
  return kernel.group_size == digits ? std::optional(kernel) : std::nullopt;
}

sorted_pairs sort_in_one_launch(const sort_job& job, group_kernel kernel,
                                const column_batch& moved) {
  const algorithm_context& context = job.context;
  const strided_values& given = job.keys;
  // Short tiles spread the work, but each tile must look back over those before it.
  constexpr std::size_t fewest_each = 4, usual_tiles = 128, groups_per_unit = 4;
  const std::size_t each = std::clamp(given.count / digits / usual_tiles, fewest_each,
                                      most_keys_per_item(given.type.kind));
  const std::size_t tiles = (given.count - 1) / (each * digits) + 1;
  const std::size_t groups = std::min(tiles, groups_per_unit * context.on()->caps().compute_units);

  const std::size_t rows = 2 * size_of(given.type.kind) + 2 + job.passes * tiles;
  const std::size_t state_bytes = rows * digits * sizeof(cl_uint);
  const scratch state = context.borrow(state_bytes);
  const scratch collected = job.borrow_collected();
  sorted_pairs sorted = job.borrow_pairs();
  const sorted_pairs spare = job.passes > 1 ? job.borrow_pairs() : sorted_pairs();
  context.on()->stream().fill(state.get(), std::array<std::byte, sizeof(cl_uint)>{}, 0,
                              state_bytes);
  argument_pack arguments(given.buffer, given.offset, given.stride, job.order(), job.carried.buffer,
                          job.flip, job.passes, given.count, each, state, collected, sorted.keys,
                          sorted.payload, spare.keys, spare.payload, moved.planes());
  moved.add_to(arguments);
  context.run(kernel, groups, arguments);
  return sorted;
}

}  // namespace

std::string key_macros(scalar kind) {
  std::string macros = define("KEY", unsigned_name(size_of(kind)));
  if (kind == scalar::boolean) return macros + define("BOOLEAN");
  if (!is_floating(kind)) return macros;
  return macros + define("INFINITY_BITS", kind == scalar::f16   ? "0x7C00"
                                          : kind == scalar::f32 ? "0x7F800000"
                                                                : "0x7FF0000000000000");
}

cl_ulong flip_for(const sort_key& key) {
  const scalar kind = key.values.type.kind;
  const cl_ulong sign = is_signed_integer(kind) ? cl_ulong{1} << (8 * size_of(kind) - 1) : 0;
  return key.descending ? ~sign : sign;
}

sorted_pairs radix_sort(const algorithm_context& context, const sort_key& key, payload carried,
                        std::size_t capacity, const column_batch& moved) {
  const std::size_t passes = std::min(size_of(key.values.type.kind), key.bytes);
  const sort_job job{context, key.values, carried, capacity, passes, flip_for(key)};
  if (suits_rank_sort(job)) return sort_by_ranks(job, moved);
  if (const std::optional<group_kernel> kernel = one_launch_kernel(job)) {
    return sort_in_one_launch(job, *kernel, moved);
  }
  sorted_pairs sorted = sort_in_passes(job);
  if (!moved.which.empty()) {
    gather_columns(context, *moved.from, 0, *moved.to, 0, moved.which,
                   {sorted.payload.get(), key.values.count});
  }
  return sorted;
}

void find_starts(const algorithm_context& context, const strided_values& sorted_keys,
                 std::size_t cell_count, cl_mem starts) {
  const chunking chunks = context.fine_chunks(cell_count + 1);
  context.run(context.kernel("find_starts", portable_program(sorted_keys.type.kind)), chunks.count,
              sorted_keys.buffer, sorted_keys.count, cell_count + 1, chunks.size, starts);
}

}  // namespace clsoa::detail::algorithm
