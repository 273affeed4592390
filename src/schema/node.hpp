#pragma once

#include <clsoa/detail/shape.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace clsoa::detail {

/// One array dimension, with the distance between its elements on the host.
struct dimension {
  std::size_t extent = 0;
  std::size_t stride = 0;
};

/// Bytes of a vector or matrix type that are none of its lanes.
struct spare_bytes {
  std::size_t depth = 0;    ///< They recur in each element of this many of the node's dimensions.
  byte_range range;         ///< Within that element.
  bool is_padding = false;  ///< Otherwise they may hold a value.
};

/// A record or one of its members as kernels see it, with `record_traits` applied.
struct node {
  shape_kind kind{};  ///< Never `array`: see `dimensions`.
  std::string name;   ///< In kernels.
  std::string host_name;
  std::size_t offset = 0;      ///< Within the parent.
  std::size_t size = 0;        ///< Of one element, on the host.
  std::size_t total_size = 0;  ///< Of all elements, and any bytes after them.
  std::vector<dimension> dimensions;

  value_type value{};
  std::vector<spare_bytes> spares;
  bool packed = false;
  std::size_t group = 0;  ///< Nonzero: the `together` option that covers this value.

  const shape* source = nullptr;
  std::string type_name;  ///< Of a record, in kernels; empty if it has no usable name.
  std::vector<node> members;
};

/// Whether this is, or holds at any depth, a buffer or a container pointer.
bool holds_handles(const node& type);

/// False if this holds nothing but bytes without a type, which generated code leaves out.
bool has_visible_field(const node& type);

/// Throws clsoa::error if an option or a given name cannot apply, or if members overlap.
node make_node(const shape& type);

}  // namespace clsoa::detail
