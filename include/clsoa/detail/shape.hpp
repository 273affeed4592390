#pragma once

// Where templates end: reflection reports each C++ type as a `shape`, and compiled code does the
// rest.

#include <clsoa/detail/standard_library.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace clsoa::detail {

enum class scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, boolean };

/// An OpenCL scalar or vector type.
struct value_type {
  scalar kind = scalar::u8;
  std::uint8_t lanes = 1;
  friend bool operator==(value_type, value_type) = default;
};

/// The bytes that a member occupies within its record.
struct byte_range {
  std::size_t offset = 0;
  std::size_t size = 0;
  /// The member's own type, which reflection may not have seen. It has no lanes unless the member
  /// is a scalar or a vector.
  value_type type{scalar::u8, 0};
};

/// How a record is matched to the struct that a kernel declares.
enum class match_rule : std::uint8_t { automatic, by_name, by_bytes };

enum class option_kind : std::uint8_t { vec3, packed, together };

class container;
struct schema;
struct shape;

struct shape_member {
  std::string_view name;
  const volatile void* address = nullptr;  ///< Within the record's fake_object.
  const shape* type = nullptr;
};

/// One entry of `record_traits::options`. No members means all of them.
struct shape_option {
  option_kind kind{};
  std::span<const volatile void* const> members;
};

/// `bytes` is a type that reflection cannot see into, or that OpenCL C has no counterpart of.
enum class shape_kind : std::uint8_t { value, array, record, bytes, buffer, container };

/// Shapes have static storage duration.
struct shape {
  shape_kind kind{};
  std::size_t size = 0;
  bool padded = false;  ///< Bytes beyond the lanes or elements hold nothing, and need not travel.

  value_type value{};               ///< Of a value, or of a buffer's elements.
  bool may_be_three_lanes = false;  ///< `cl_float4` and its kin double as `cl_float3`.
  bool is_enum = false;
  bool read_only = false;  ///< Of a buffer or container.

  const shape* element = nullptr;  ///< Of an array or container.
  std::size_t extent = 0;
  const container* (*target)(const void* member) = nullptr;  ///< Follows a container pointer.

  const volatile void* fake_object = nullptr;  ///< This and the rest are of a record, or of bytes.
  std::string_view cpp_name{};
  std::string_view given_name{};  ///< `record_traits::name`.
  std::span<const shape_member> members{};
  std::span<const shape_option> options{};
  match_rule match = match_rule::automatic;
  bool copy_as_bytes = false;
  bool may_omit_members = false;  ///< The members were listed by hand.
};

/// The result lives until the process ends. Throws clsoa::error if the options make no sense.
CLSOA_DETAIL_SAME_LIBRARY const schema& make_schema(const shape& type);

}  // namespace clsoa::detail
