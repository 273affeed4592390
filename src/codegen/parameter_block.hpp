#pragma once

#include "codegen/syntax.hpp"
#include "schema/schema.hpp"

#include <string>

namespace clsoa::detail {

/// The struct that carries a block's values, and the macros behind SOA_BLOCK_PARAMS and SOA_BLOCK.
std::string block_source(const schema& block);

/// The function that rebuilds the block from its parameters, which needs its struct type as well.
std::string block_constructor(const schema& block, spelling names);

}  // namespace clsoa::detail
