#pragma once

#include "algorithm/strided_values.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace clsoa::detail::algorithm {

/// Two partial results as one, on the host. T is a floating-point type or has 64 bits.
template <class T>
T combine(reduction how, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return how == reduction::sum   ? a + b
           : how == reduction::min ? std::fmin(a, b)
                                   : std::fmax(a, b);
  } else {
    const auto wrapped = static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b);
    if (how == reduction::sum) return static_cast<T>(wrapped);
    return how == reduction::min ? std::min(a, b) : std::max(a, b);
  }
}

/// Throws clsoa::error unless a container of `sum` can hold what terms of `term` add up to.
void require_summable(value_type term, value_type sum);

/// Writes running sums of `terms` to `sums`, which may be their own buffer if the types agree.
void scan_values(const algorithm_context& context, const strided_values& terms, value_type sum_type,
                 bool inclusive, cl_mem sums);

/// Throws clsoa::error unless each of these integers lies in [0, limit). `noun` is what one is
/// called, and `counted` what there are `limit` of.
void require_below(const algorithm_context& context, const strided_values& integers,
                   std::size_t limit, std::string_view noun, std::string_view counted);

}  // namespace clsoa::detail::algorithm
