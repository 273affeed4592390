#pragma once

#include "algorithm/algorithm_context.hpp"

#include <cstddef>

namespace clsoa::detail::algorithm {

/// Adds the CHAIN_PARAMETERS of kernels/group_chain_nvidia.cl, for a launch of `groups`
/// work-groups. Keep the result until that launch has been enqueued.
[[nodiscard]] scratch add_chain(const algorithm_context& context, std::size_t groups,
                                argument_pack& arguments);

}  // namespace clsoa::detail::algorithm
