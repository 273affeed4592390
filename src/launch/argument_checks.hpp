#pragma once

#include "launch/signature.hpp"
#include "schema/schema.hpp"

#include <clsoa/detail/argument.hpp>

namespace clsoa::detail {

/// The field that a container argument stands for, or null if it stands for records.
const field* column_of(const argument& given);

/// The record type that a container argument shows to the kernel.
const schema& view_of(const argument& given);

/// Throws clsoa::error, saying what was expected and what was given, unless the argument fits.
void check_argument(const argument_slot& target, const argument& given);

}  // namespace clsoa::detail
