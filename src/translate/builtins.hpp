#pragma once

// What the translator knows of OpenCL C's built-in functions.

#include <cstddef>
#include <optional>
#include <string_view>

namespace clsoa::detail::translation {

/// Whether the built-in reads or writes one object through a pointer, and does nothing else with
/// it.
bool updates_one_object(std::string_view name);

/// Whether some built-in of this name takes a pointer to global memory.
bool takes_pointer(std::string_view name);

/// `vloadN(offset, pointer)` or `vstoreN(value, offset, pointer)`.
struct vector_transfer {
  std::size_t lanes = 0;
  bool stores = false;
};
std::optional<vector_transfer> vector_transfer_named(std::string_view name);

}  // namespace clsoa::detail::translation
