#pragma once

#include "source/token.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace clsoa::detail::source {

/// For each bracket, the index of the one that closes or opens it. Any other token gets its own
/// index. Throws read_error unless all brackets pair up.
std::vector<std::uint32_t> match_brackets(std::span<const token> tokens);

}  // namespace clsoa::detail::source
