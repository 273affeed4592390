#pragma once

// Questions about the bytes of a record on the host.

#include "schema/schema.hpp"

#include <cstddef>

namespace clsoa::detail {

/// The first field in which two records differ, or null. Padding is left out, since a compiler may
/// write it at will.
const field* first_difference(const schema& type, const std::byte* a, const std::byte* b);

/// The field that holds this byte of a record, or for padding the field before it.
const field& field_holding(const schema& type, std::size_t offset);

}  // namespace clsoa::detail
