#pragma once

// Keeps `&SOA_FIELD(...)` of an interleaved field from built-ins that would take it for an array.

#include "schema/schema.hpp"

#include <string>

namespace clsoa::detail {

/// The type that marks the field within a check, or nothing if its values lie side by side.
std::string interleaved_type(const schema& record, const field& leaf);

/// Those types, and macros that check the built-ins. It is empty unless a field is interleaved.
std::string array_checks(const schema& record);

}  // namespace clsoa::detail
