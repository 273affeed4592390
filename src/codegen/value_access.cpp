#include "codegen/value_access.hpp"

#include "schema/text.hpp"

#include <vector>

namespace clsoa::detail {
namespace {

std::string lane_type(const stored_value& value) { return device_name({value.type.kind, 1}); }

std::string pointer_to(std::string_view type, std::string_view address) {
  return concat("(global ", type, "*)(", address, ')');
}

bool has_aligned_lanes(const stored_value& value) {
  return value.alignment >= size_of(value.type.kind);
}

bool is_aligned_whole(const stored_value& value) {
  return !value.is_packed && value.alignment >= device_size(value.type);
}

/// For a value in a packed struct, whose lanes may lie at any address.
std::string read_by_bytes(const stored_value& value, std::string_view address) {
  const std::size_t size = size_of(value.type.kind);
  std::vector<std::string> lanes;
  for (std::size_t lane = 0; lane < value.type.lanes; ++lane) {
    const std::string bytes =
        concat("vload", size, '(', lane, ", ", pointer_to("const uchar", address), ')');
    lanes.push_back(value.type.kind == scalar::f16
                        ? concat("({ ushort clsoa_bits = as_ushort(", bytes,
                                 "); vload_half(0, (half*)&clsoa_bits); })")
                        : concat("as_", lane_type(value), '(', bytes, ')'));
  }
  return lanes.size() == 1 ? lanes.front()
                           : concat('(', device_name(value.type), ")(", join(lanes, ", "), ')');
}

std::string write_by_bytes(const stored_value& value, std::string_view address,
                           std::string_view source) {
  const std::size_t size = size_of(value.type.kind);
  const bool is_half = value.type.kind == scalar::f16;
  std::string statements =
      is_half ? concat("ushort clsoa_bits; vstore_half(", source, ", 0, (half*)&clsoa_bits); ")
              : "";
  for (std::size_t lane = 0; lane < value.type.lanes; ++lane) {
    const std::string bits = is_half ? "clsoa_bits"
                             : value.type.lanes == 1
                                 ? std::string(source)
                                 : concat(source, ".s", "0123456789abcdef"[lane]);
    statements += concat("vstore", size, "(as_uchar", size, '(', bits, "), ", lane, ", ",
                         pointer_to("uchar", address), "); ");
  }
  return concat("{ ", statements, '}');
}

}  // namespace

std::string read_value(const stored_value& value, std::string_view address) {
  if (!has_aligned_lanes(value)) return read_by_bytes(value, address);
  const std::string lanes = pointer_to("const " + lane_type(value), address);
  if (value.type.kind == scalar::f16) return concat("vload_half(0, ", lanes, ')');
  const std::string type = device_name(value.type);
  std::string result = is_aligned_whole(value)
                           ? concat('*', pointer_to("const " + type, address))
                           : concat("vload", value.type.lanes, "(0, ", lanes, ')');
  return value.type.kind == scalar::boolean ? concat("min(", result, ", (", type, ")1)") : result;
}

std::string converted_to(value_type to, std::string_view value) {
  // The compiler of Intel's CPU runtime crashes on a scalar convert_ in a loop with a stride.
  return to.lanes == 1 ? concat("((", device_name(to), ")(", value, "))")
                       : concat("convert_", device_name(to), '(', value, ')');
}

std::string write_value(const stored_value& value, std::string_view address,
                        std::string_view source) {
  if (!has_aligned_lanes(value)) return write_by_bytes(value, address, source);
  const std::string lanes = pointer_to(lane_type(value), address);
  if (value.type.kind == scalar::f16) return concat("vstore_half(", source, ", 0, ", lanes, ");");
  if (!is_aligned_whole(value)) {
    return concat("vstore", value.type.lanes, '(', source, ", 0, ", lanes, ");");
  }
  return concat('*', pointer_to(device_name(value.type), address), " = ", source, ';');
}

}  // namespace clsoa::detail
