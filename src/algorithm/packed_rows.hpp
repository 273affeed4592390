#pragma once

#include "algorithm/gather_scatter.hpp"

namespace clsoa::detail::algorithm {

/// Whether `gather_at_random` would first pack these columns, to take `count` of their records.
bool packing_pays(const algorithm_context& context, const device_layout& layout,
                  std::span<const std::size_t> which, std::size_t from_count, std::size_t count);

/// to[k] = from[indices[k]], for indices in no order among `from_count` records.
/// Where it pays, planes are packed into rows first: see kernels/packed_rows.cl.
void gather_at_random(const algorithm_context& context, const device_columns& from,
                      std::size_t from_count, const device_columns& to,
                      std::span<const std::size_t> which, index_list indices);

}  // namespace clsoa::detail::algorithm
