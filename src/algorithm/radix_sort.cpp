#include "algorithm/radix_sort.hpp"

#include "algorithm/reduce.hpp"
#include "kernels/radix_key.hpp"
#include "kernels/radix_sort.hpp"
#include "kernels/radix_sort_nvidia.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail::algorithm {
namespace {

constexpr std::size_t digits = 256;

std::string key_macros(scalar kind) {
  std::string macros = define("KEY", unsigned_name(size_of(kind)));
  if (kind == scalar::boolean) return macros + define("BOOLEAN");
  if (!is_floating(kind)) return macros;
  return macros + define("INFINITY_BITS", kind == scalar::f16   ? "0x7C00"
                                          : kind == scalar::f32 ? "0x7F800000"
                                                                : "0x7FF0000000000000");
}

program_text portable_program(scalar kind) {
  return {"radix_sort",
          key_macros(kind) + define("CLSOA_SUM", "ulong"),
          {kernels::radix_key, kernels::radix_sort},
          8 * sizeof(cl_uint) + sizeof(cl_ulong)};
}

/// What every pass of one sort has in common.
struct sort_job {
  const algorithm_context& context;
  scalar kind;
  std::size_t count;
  std::size_t passes;
  cl_ulong flip;  ///< See kernels/radix_key.cl.
};

struct pairs {
  cl_mem keys;
  cl_mem payload;
};

class portable_passes {
 public:
  explicit portable_passes(const sort_job& job)
      : job_(job),
        program_(portable_program(job.kind)),
        chunks_(job.context.coarse_chunks(job.count)),
        table_(job.context.borrow(digits * chunks_.count * sizeof(cl_ulong))) {}

  void run(std::size_t pass, pairs from, pairs to) const {
    const algorithm_context& context = job_.context;
    context.run(context.kernel("count_digits", program_), chunks_.count, from.keys, job_.flip,
                8 * pass, job_.count, chunks_.size, table_);
    scan_values(context, dense_values({scalar::u64}, digits * chunks_.count, table_.get()),
                {scalar::u64}, false, table_.get());
    context.run(context.kernel("move_by_digit", program_), chunks_.count, from.keys, from.payload,
                job_.flip, 8 * pass, job_.count, chunks_.size, table_, to.keys, to.payload);
  }

 private:
  const sort_job& job_;
  program_text program_;
  chunking chunks_;
  scratch table_;
};

class nvidia_passes {
 public:
  static bool suit(const sort_job& job) {
    constexpr std::size_t most_keys = (std::size_t{1} << 30) - (1 << 16);  // Counts have 30 bits.
    return job.context.path() == device_path::nvidia && job.count <= most_keys &&
           job.context.kernel("sweep", program_for(job.kind)).group_size == digits;
  }

  explicit nvidia_passes(const sort_job& job)
      : job_(job),
        program_(program_for(job.kind)),
        tiles_((job.count - 1) / (digits * keys_per_item(job.kind)) + 1),
        part_size_((tiles_ + 2) * digits),
        tile_counts_(job.context.borrow(job.passes * part_size_ * sizeof(cl_uint))) {}

  void run(std::size_t pass, pairs from, pairs to) const {
    const algorithm_context& context = job_.context;
    if (pass == 0) {
      context.on()->stream().fill(tile_counts_.get(), std::array<std::byte, sizeof(cl_uint)>{}, 0,
                                  job_.passes * part_size_ * sizeof(cl_uint));
      const chunking chunks = context.coarse_chunks(job_.count);
      context.run(context.kernel("total_digits", program_), chunks.count, from.keys, job_.flip,
                  job_.passes, job_.count, chunks.size, tile_counts_, part_size_);
    }
    context.run(context.kernel("sweep", program_), tiles_, from.keys, from.payload, job_.flip, pass,
                job_.count, tile_counts_, part_size_, to.keys, to.payload);
  }

 private:
  /// As many as fit in the 48 KB of local memory that a work-group may have.
  static std::size_t keys_per_item(scalar kind) { return size_of(kind) == 8 ? 12 : 16; }

  static program_text program_for(scalar kind) {
    return {"radix_sort_nvidia",
            key_macros(kind) + define("EACH", keys_per_item(kind)) + define("LOOK", 4),
            {kernels::radix_key, kernels::radix_sort_nvidia}};
  }

  const sort_job& job_;
  program_text program_;
  std::size_t tiles_;
  std::size_t part_size_;
  scratch tile_counts_;
};

cl_ulong flip_for(const sort_key& key) {
  const scalar kind = key.values.type.kind;
  const cl_ulong sign = is_signed_integer(kind) ? cl_ulong{1} << (8 * size_of(kind) - 1) : 0;
  return key.descending ? ~sign : sign;
}

}  // namespace

sorted_pairs radix_sort(const algorithm_context& context, const sort_key& key, payload carried,
                        std::size_t capacity) {
  const strided_values& given = key.values;
  const std::size_t width = size_of(given.type.kind);
  const sort_job job{context, given.type.kind, given.count, std::min(width, key.bytes),
                     flip_for(key)};

  sorted_pairs latest;
  pairs from{given.buffer, carried.buffer};
  const bool is_permuted = carried.is == payload::kind::permutation;
  if (is_permuted || !given.is_dense()) {
    latest.keys = context.borrow(capacity * width);
    from.keys = latest.keys.get();
    const chunking chunks = context.fine_chunks(job.count);
    context.run(context.kernel("collect_keys", portable_program(job.kind)), chunks.count,
                given.buffer, given.offset, given.stride, is_permuted ? carried.buffer : nullptr,
                job.count, chunks.size, from.keys);
  }

  const auto run = [&](const auto& passes) {
    for (std::size_t pass = 0; pass < job.passes; ++pass) {
      sorted_pairs next{context.borrow(capacity * width), {}};
      if (carried.is != payload::kind::none)
        next.payload = context.borrow(capacity * sizeof(cl_uint));
      const pairs to{next.keys.get(), next.payload.get()};
      passes.run(pass, std::exchange(from, to), to);
      latest = std::move(next);
    }
  };
  if (nvidia_passes::suit(job)) {
    run(nvidia_passes(job));
  } else {
    run(portable_passes(job));
  }
  return latest;
}

void find_starts(const algorithm_context& context, const strided_values& sorted_keys,
                 std::size_t cell_count, cl_mem starts) {
  const chunking chunks = context.fine_chunks(cell_count + 1);
  context.run(context.kernel("find_starts", portable_program(sorted_keys.type.kind)), chunks.count,
              sorted_keys.buffer, sorted_keys.count, cell_count + 1, chunks.size, starts);
}

}  // namespace clsoa::detail::algorithm
