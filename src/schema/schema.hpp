#pragma once

#include "schema/node.hpp"
#include "schema/value_type.hpp"

#include <clsoa/detail/shape.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace clsoa::detail {

/// A leaf of a record: one scalar or vector, a run of bytes without a type, or an array of these.
struct field {
  std::string path;       ///< In kernels, without subscripts: "pts.x". Empty for a bare value.
  std::string host_path;  ///< The path with the C++ names.
  value_type type;
  std::size_t size = 0;            ///< The bytes of data in one element.
  std::vector<const node*> route;  ///< The members that lead here, outermost first.

  std::size_t host_offset = 0;        ///< Where the first element begins.
  std::vector<dimension> dimensions;  ///< Those of every array on the route.
  std::size_t elements = 1;           ///< The product of the dimensions.

  /// The field travels with its record, but macro kernels never see it.
  bool hidden = false;
  bool beyond_lanes = false;  ///< It is hidden because it follows the lanes of a vector.
  bool is_bytes = false;      ///< Each element is `size` bytes that have no OpenCL type.

  /// Where element `k`, counted row by row, lies in a host record.
  [[nodiscard]] std::size_t host_offset_of(std::size_t k) const;
};

/// A buffer or container pointer within a parameter block.
struct block_handle {
  std::string path;  ///< With subscripts: "grid.forces[2]".
  std::size_t host_offset = 0;
  const node* member = nullptr;
  const schema* records = nullptr;  ///< Null for a buffer.
};

/// All that compiled code knows of a C++ type. It says nothing of the device: see `device_layout`.
struct schema {
  node root;
  std::vector<field> fields;   ///< The hidden ones come last.
  std::vector<field> padding;  ///< The bytes that no field holds.
  field whole;                 ///< Every byte of the record, as one run.
  std::vector<block_handle> handles;

  [[nodiscard]] std::size_t record_size() const { return root.size; }
  /// A bare scalar or vector.
  [[nodiscard]] bool is_value() const { return root.kind == shape_kind::value; }

  /// For messages: "geo::Light", "float3".
  [[nodiscard]] std::string display_name() const;
  /// For messages: "Ray::origin.x".
  [[nodiscard]] std::string display_name(const field& leaf) const;

  /// The fields that make up a member, hidden ones last. Throws clsoa::error if none is visible.
  [[nodiscard]] std::vector<const field*> fields_in(byte_range member) const;
  /// The one field that is this member. Throws clsoa::error if it is several.
  [[nodiscard]] const field& field_at(byte_range member) const;
};

/// The fields of a record that did not come from reflection.
std::unique_ptr<schema> schema_from(node root);

/// For a fingerprint: FNV-1a, since std::hash may differ between the program and its saved kernels.
std::string digest(std::string_view text);

}  // namespace clsoa::detail
