#pragma once

#include <clsoa/detail/shape.hpp>

#include <cstddef>

namespace clsoa::detail {

/// Whether a host value or column of `given` can stand where `declared` is expected, lane for lane.
/// Four lanes serve for three, since `cl_float3` is `cl_float4`.
inline bool lanes_fit(value_type given, value_type declared) {
  return given.lanes == declared.lanes || (given.lanes == 4 && declared.lanes == 3);
}

/// Writes `declared.lanes` lanes. A floating-point result is rounded; otherwise, if a value would
/// change, this throws clsoa::error.
void convert_value(value_type given, const void* from, value_type declared, std::byte* to);

}  // namespace clsoa::detail
