#pragma once

#include "schema/schema.hpp"

#include <string>

namespace clsoa::detail {

/// Eight hex digits that differ, but for chance, between records or blocks that macro kernels would
/// see laid out differently.
const std::string& fingerprint(const schema& type);

}  // namespace clsoa::detail
