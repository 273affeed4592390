#pragma once

#include <clsoa/detail/prelude.hpp>

#include <span>
#include <vector>

namespace clsoa::detail {

/// The types that a prelude for these covers: each once, and records before the blocks that point
/// to them. Throws clsoa::error if kernels could not tell them apart by name.
std::vector<prelude_type> prelude_contents(std::span<const prelude_type> types);

/// The first field or buffer that needs double precision, by name, or an empty string.
std::string first_double(const schema& type);

}  // namespace clsoa::detail
