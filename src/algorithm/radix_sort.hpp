#pragma once

#include "algorithm/values.hpp"

#include <cstddef>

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

/// Sorts stably, and leaves its input alone. The results have room for `capacity` records.
sorted_pairs radix_sort(const algorithm_context& context, const sort_key& key, payload carried,
                        std::size_t capacity);

/// Sets starts[c] to the number of keys below c, for each c up to and including `cell_count`.
void find_starts(const algorithm_context& context, const strided_values& sorted_keys,
                 std::size_t cell_count, cl_mem starts);

}  // namespace clsoa::detail::algorithm
