#pragma once

#include "algorithm/algorithm_context.hpp"
#include "mpi/collective.hpp"

#include <clsoa/detail/algorithm_core.hpp>

#include <cstddef>
#include <cstdint>

namespace clsoa::detail::mpi {

/// Which records go to which ranks. Both lists hold a record's index once for each destination.
struct route {
  algorithm::scratch ascending;
  algorithm::scratch by_rank;  ///< Ascending for each rank.
  rank_counts counts;
};

/// One pass over the destinations; all other work is on the records that travel. Those whose
/// destination is `nowhere` do not. Throws clsoa::error if any other destination is not a rank.
route find_route(const algorithm::algorithm_context& context, const container& records,
                 const algorithm::operand& destinations, std::size_t ranks, std::int64_t nowhere);

}  // namespace clsoa::detail::mpi
