#pragma once

#include "source/macro_expander.hpp"

#include <span>
#include <vector>

namespace clsoa::detail::source {

/// The macro's replacement with its arguments put in and with # and ## applied, placed at `use`.
/// The argument for `...` may be missing.
std::vector<token> substitute(expansion_state& state, const macro& used, const token& use,
                              std::span<const std::vector<token>> arguments);

}  // namespace clsoa::detail::source
