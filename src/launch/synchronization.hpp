#pragma once

#include <string_view>

namespace clsoa::detail {

/// False only if it is certain that neither `source`, the files that it includes, nor the build
/// options use a barrier, a fence, an atomic or `volatile`. Conditions and comments are not
/// interpreted, so a mere mention counts.
bool may_synchronize(std::string_view source, std::string_view options);

}  // namespace clsoa::detail
