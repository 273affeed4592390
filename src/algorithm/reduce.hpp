#pragma once

#include "algorithm/values.hpp"

#include <cstddef>
#include <string_view>

namespace clsoa::detail::algorithm {

/// Writes running sums of `terms` to `sums`, which may be their own buffer if the types agree.
void scan_values(const workshop& shop, const strided_values& terms, value_type sum_type,
                 bool inclusive, cl_mem sums);

/// Throws clsoa::error unless each of these integers lies in [0, limit). `noun` is what one is
/// called, and `counted` what there are `limit` of.
void require_below(const workshop& shop, const strided_values& integers, std::size_t limit,
                   std::string_view noun, std::string_view counted);

}  // namespace clsoa::detail::algorithm
