#pragma once

#include "translate/program_index.hpp"

namespace clsoa::detail::translation {

/// Whether the function, or one that it calls, may change a pointer into private memory.
bool moves_private_pointer(program_index& program, const source::function& first);

}  // namespace clsoa::detail::translation
