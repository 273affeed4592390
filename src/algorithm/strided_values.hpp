#pragma once

#include "algorithm/algorithm_context.hpp"
#include "codegen/value_access.hpp"

#include <clsoa/detail/algorithm_core.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace clsoa::detail::algorithm {

/// One scalar or vector for each record, evenly spaced in a buffer.
struct strided_values : stored_value {
  std::size_t count = 0;
  cl_mem buffer = nullptr;  ///< Null if there are none.
  std::size_t offset = 0;
  std::size_t stride = 0;
  /// The container's column, if it holds these values and nothing else.
  std::optional<std::size_t> whole_column{};

  [[nodiscard]] bool is_dense() const { return offset == 0 && stride == device_size(type); }
};

strided_values dense_values(value_type type, std::size_t count, cl_mem buffer);

/// An operand's values on the device: where they lie in their column, or else computed.
struct located_values : strided_values {
  scratch computed{};
  std::optional<device_access> access{};
};

/// Uploads only the columns that the operand needs. Throws clsoa::error if it is not one field.
located_values locate_values(const algorithm_context& context, const container& records,
                             const operand& what);

/// The values of a container of bare scalars or vectors.
strided_values own_values(const algorithm_context& context, const container& values);

/// OpenCL C for one of the values, of which the `global const uchar*` `first` points to the first.
std::string read_at(const strided_values& values, std::string_view first, std::string_view index);
/// OpenCL C for whether two values differ in any lane.
std::string differ(value_type type, std::string_view a, std::string_view b);

bool is_floating(scalar kind);
bool is_signed_integer(scalar kind);
/// Of an integer; any other kind is returned as it is.
scalar without_sign(scalar kind);

}  // namespace clsoa::detail::algorithm
