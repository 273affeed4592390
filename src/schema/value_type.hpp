#pragma once

#include <clsoa/detail/shape.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace clsoa::detail {

std::size_t size_of(scalar kind);

/// The bytes that hold lanes.
inline std::size_t data_size(value_type type) { return size_of(type.kind) * type.lanes; }

/// `sizeof` and `alignof` in OpenCL C, where three lanes take the room of four.
inline std::size_t device_size(value_type type) {
  return size_of(type.kind) * (type.lanes == 3 ? 4U : type.lanes);
}

/// OpenCL C cannot keep a `bool` in memory, so it becomes `uchar`.
inline value_type on_device(value_type type) {
  return {type.kind == scalar::boolean ? scalar::u8 : type.kind, type.lanes};
}

/// "float3", "uchar".
std::string device_name(value_type type);

/// The inverse of `device_name`; nothing for any other name.
std::optional<value_type> parse_device_name(std::string_view name);

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace clsoa::detail
