#pragma once

#include "algorithm/gather_scatter.hpp"
#include "algorithm/strided_values.hpp"

#include <cstddef>
#include <string>

namespace clsoa::detail::algorithm {

struct sort_key {
  strided_values values;
  bool descending = false;
  /// The keys are known to agree in all but this many of their lowest bytes.
  std::size_t bytes = sizeof(cl_ulong);
};

/// The 32 bits that each key takes along.
struct payload {
  enum class kind { none, index, given, permutation } is = kind::index;
  /// What is given. A permutation also says in which order to read the keys.
  cl_mem buffer = nullptr;
};

struct sorted_pairs {
  scratch keys;
  scratch payload;
};

/// The macros and the `flip` that kernels/radix_key.cl needs.
std::string key_macros(scalar kind);
cl_ulong flip_for(const sort_key& key);

/// Sorts stably, and leaves its input alone. The results have room for `capacity` records. The
/// columns of `moved`, whose layout must be narrow, are gathered by the sorted payload. That
/// happens within the sort's own kernel if it can.
sorted_pairs radix_sort(const algorithm_context& context, const sort_key& key, payload carried,
                        std::size_t capacity, const column_batch& moved = {});

/// Sets starts[c] to the number of keys below c, for each c up to and including `cell_count`.
void find_starts(const algorithm_context& context, const strided_values& sorted_keys,
                 std::size_t cell_count, cl_mem starts);

}  // namespace clsoa::detail::algorithm
