#pragma once

#include "schema/schema.hpp"

#include <string>

namespace clsoa::detail {

/// OpenCL C that compiles only if the source's struct has the record's members, with their types.
std::string adoption_checks(const schema& record);

}  // namespace clsoa::detail
