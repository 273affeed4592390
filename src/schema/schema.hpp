#pragma once

#include "schema/node.hpp"
#include "schema/value_type.hpp"

#include <clsoa/detail/shape.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace clsoa::detail {

/// A leaf of a record: one scalar or vector, or an array of them.
struct field {
  std::string path;       ///< In kernels, without subscripts: "pts.x". Empty for a bare value.
  std::string host_path;  ///< The same with the C++ names.
  value_type type;
  std::vector<const node*> route;  ///< The members that lead here, outermost first.

  std::size_t host_offset = 0;        ///< Of the first element.
  std::vector<dimension> dimensions;  ///< Of every array on the route.
  std::size_t elements = 1;           ///< Their product.

  bool packed = false;
  /// Bytes that a hand-written member list skips, or that lie beyond a vector's lanes. They may be
  /// a member, so they travel with the record, but kernels never see them.
  bool hidden = false;
  bool beyond_lanes = false;  ///< Hidden for the second reason.

  std::size_t column = 0;
  std::size_t column_offset = 0;

  /// The distance between elements on the device.
  [[nodiscard]] std::size_t element_size() const {
    return packed ? data_size(type) : device_size(type);
  }
  /// Where element `k`, counted row by row, lies in a host record.
  [[nodiscard]] std::size_t host_offset_of(std::size_t k) const;
};

/// One device buffer. With `pitch` records to a plane, element k of record i of a field begins at
/// byte `(k * pitch + i) * stride`, or if interleaved at `i * stride + column_offset + k *
/// element_size`.
struct column {
  std::vector<std::size_t> fields;
  std::size_t stride = 0;
  std::size_t planes = 1;
  bool interleaved = false;

  [[nodiscard]] std::size_t bytes_per_record() const { return stride * planes; }
};

/// A buffer or container pointer within a parameter block.
struct block_handle {
  std::string path;  ///< With subscripts: "grid.forces[2]".
  std::size_t host_offset = 0;
  const node* member = nullptr;
  const schema* records = nullptr;  ///< Null for a buffer.
};

/// All that compiled code knows of a C++ type.
struct schema {
  node root;
  std::vector<field> fields;  ///< Hidden ones last; likewise the columns.
  std::vector<column> columns;
  std::size_t visible_columns = 0;
  bool has_planes = false;  ///< Whether a view has a pitch parameter.
  std::vector<block_handle> handles;

  /// Eight hex digits that differ, but for chance, between types whose device layouts differ.
  std::string fingerprint;

  [[nodiscard]] std::size_t record_size() const { return root.size; }
  /// A bare scalar or vector.
  [[nodiscard]] bool is_value() const { return root.kind == shape_kind::value; }

  /// For messages: "geo::Light", "float3".
  [[nodiscard]] std::string display_name() const;
  /// For messages: "Ray::origin.x".
  [[nodiscard]] std::string display_name(const field& leaf) const;
  /// A column goes by the name of its first field.
  [[nodiscard]] std::string display_name(const column& home) const {
    return display_name(fields[home.fields.front()]);
  }

  /// Whether `v.path[i]` is the field's value.
  [[nodiscard]] bool is_plain(const field& leaf) const {
    return !leaf.packed && leaf.dimensions.empty() && !columns[leaf.column].interleaved;
  }

  /// The fields that make up a member, hidden ones last. Throws clsoa::error if none is visible.
  [[nodiscard]] std::vector<std::size_t> fields_in(byte_range member) const;
  /// The one field that is this member. Throws clsoa::error if it is several.
  [[nodiscard]] const field& field_at(byte_range member) const;
};

/// For a fingerprint: FNV-1a, since std::hash may differ between the program and its saved kernels.
std::string digest(std::string_view text);

}  // namespace clsoa::detail
