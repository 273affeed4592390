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
  const workshop& shop;
  scalar kind;
  std::size_t count;
  std::size_t passes;
  cl_ulong flip;  ///< See kernels/radix_key.cl.
};

struct pairs {
  cl_mem keys;
  cl_mem cargo;
};

class portable_passes {
 public:
  explicit portable_passes(const sort_job& job)
      : job_(job),
        program_(portable_program(job.kind)),
        chunks_(job.shop.coarse_chunks(job.count)),
        table_(job.shop.borrow(digits * chunks_.count * sizeof(cl_ulong))) {}

  void run(std::size_t pass, pairs from, pairs to) const {
    const workshop& shop = job_.shop;
    shop.run(shop.kernel("count_digits", program_), chunks_.count, from.keys, job_.flip, 8 * pass,
             job_.count, chunks_.size, table_);
    scan_values(shop, dense_values({scalar::u64}, digits * chunks_.count, table_.get()),
                {scalar::u64}, false, table_.get());
    shop.run(shop.kernel("move_by_digit", program_), chunks_.count, from.keys, from.cargo,
             job_.flip, 8 * pass, job_.count, chunks_.size, table_, to.keys, to.cargo);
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
    return job.shop.path() == device_path::nvidia && job.count <= most_keys &&
           job.shop.kernel("sweep", program_for(job.kind)).group_size == digits;
  }

  explicit nvidia_passes(const sort_job& job)
      : job_(job),
        program_(program_for(job.kind)),
        tiles_((job.count - 1) / (digits * keys_per_item(job.kind)) + 1),
        part_size_((tiles_ + 2) * digits),
        ledger_(job.shop.borrow(job.passes * part_size_ * sizeof(cl_uint))) {}

  void run(std::size_t pass, pairs from, pairs to) const {
    const workshop& shop = job_.shop;
    if (pass == 0) {
      shop.on()->stream().fill(ledger_.get(), std::array<std::byte, sizeof(cl_uint)>{}, 0,
                               job_.passes * part_size_ * sizeof(cl_uint));
      const chunking chunks = shop.coarse_chunks(job_.count);
      shop.run(shop.kernel("total_digits", program_), chunks.count, from.keys, job_.flip,
               job_.passes, job_.count, chunks.size, ledger_, part_size_);
    }
    shop.run(shop.kernel("sweep", program_), tiles_, from.keys, from.cargo, job_.flip, pass,
             job_.count, ledger_, part_size_, to.keys, to.cargo);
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
  scratch ledger_;
};

cl_ulong flip_for(const sort_key& key) {
  const scalar kind = key.values.type.kind;
  const cl_ulong sign = is_signed_integer(kind) ? cl_ulong{1} << (8 * size_of(kind) - 1) : 0;
  return key.descending ? ~sign : sign;
}

}  // namespace

sorted_pairs radix_sort(const workshop& shop, const sort_key& key, cargo carried,
                        std::size_t capacity) {
  const strided_values& given = key.values;
  const std::size_t width = size_of(given.type.kind);
  const sort_job job{shop, given.type.kind, given.count, std::min(width, key.bytes), flip_for(key)};

  sorted_pairs latest;
  pairs from{given.buffer, carried.buffer};
  const bool is_permuted = carried.is == cargo::kind::permutation;
  if (is_permuted || !given.is_dense()) {
    latest.keys = shop.borrow(capacity * width);
    from.keys = latest.keys.get();
    const chunking chunks = shop.fine_chunks(job.count);
    shop.run(shop.kernel("collect_keys", portable_program(job.kind)), chunks.count, given.buffer,
             given.offset, given.stride, is_permuted ? carried.buffer : nullptr, job.count,
             chunks.size, from.keys);
  }

  const auto run = [&](const auto& passes) {
    for (std::size_t pass = 0; pass < job.passes; ++pass) {
      sorted_pairs next{shop.borrow(capacity * width), {}};
      if (carried.is != cargo::kind::none) next.cargo = shop.borrow(capacity * sizeof(cl_uint));
      const pairs to{next.keys.get(), next.cargo.get()};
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

void find_starts(const workshop& shop, const strided_values& sorted_keys, std::size_t cell_count,
                 cl_mem starts) {
  const chunking chunks = shop.fine_chunks(cell_count + 1);
  shop.run(shop.kernel("find_starts", portable_program(sorted_keys.type.kind)), chunks.count,
           sorted_keys.buffer, sorted_keys.count, cell_count + 1, chunks.size, starts);
}

}  // namespace clsoa::detail::algorithm
