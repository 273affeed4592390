#pragma once

// Where a record's fields lie on the device, in a form that outlives the program that had them.

#include <clsoa/detail/shape.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

namespace clsoa::detail {

struct device_layout;

/// A direct member of the record: what `record_traits` can name.
struct member_layout {
  std::string name;
  bool declared_vec3 = false;
  bool declared_packed = false;

  static auto members(auto& self) {
    return std::tie(self.name, self.declared_vec3, self.declared_packed);
  }
};

struct field_layout {
  std::string path;
  std::size_t member = 0;
  std::size_t lane_size = 1;
  std::size_t lanes = 1;
  std::size_t elements = 1;
  bool packed = false;  ///< Its fourth lane is not its own.

  [[nodiscard]] std::size_t data_size() const { return lane_size * lanes; }
  static auto members(auto& self) {
    return std::tie(self.path, self.member, self.lane_size, self.lanes, self.elements, self.packed);
  }
};

/// `count` elements of a field from `first_element`, `step` bytes apart within one stride.
struct field_run {
  std::size_t field = 0;
  std::size_t offset = 0;
  std::size_t first_element = 0;
  std::size_t count = 1;
  std::size_t step = 1;

  static auto members(auto& self) {
    return std::tie(self.field, self.offset, self.first_element, self.count, self.step);
  }
};

/// With several planes, plane k holds element k of every record.
struct column_layout {
  std::size_t stride = 1;
  std::size_t planes = 1;
  std::vector<field_run> runs;  ///< By offset.

  static auto members(auto& self) { return std::tie(self.stride, self.planes, self.runs); }
};

/// What advice must repeat, since its text replaces the type's `record_traits`.
struct kept_traits {
  match_rule match = match_rule::automatic;
  bool copy_as_bytes = false;

  static auto members(auto& self) { return std::tie(self.match, self.copy_as_bytes); }
};

struct record_layout {
  std::string name;           ///< Empty for a bare scalar or vector, which has one nameless member.
  std::string given_name;     ///< `record_traits::name`.
  bool in_container = false;  ///< Otherwise it is a kernel's own struct, in a plain buffer.
  std::vector<member_layout> direct_members;
  std::vector<field_layout> fields;
  std::vector<column_layout> columns;
  kept_traits traits;  ///< A capture keeps this in `record_details`.

  static auto members(auto& self) {
    return std::tie(self.name, self.given_name, self.in_container, self.direct_members, self.fields,
                    self.columns);
  }
};

/// A member that macro kernels see, at any depth.
struct member_node {
  std::size_t depth = 0;  ///< Zero for a direct member.
  std::string name;
  std::string host_name;
  scalar kind{};
  std::size_t lanes = 0;  ///< Zero for a struct, whose members follow it.
  std::vector<std::size_t> extents;
  std::size_t group = 0;
  bool packed = false;

  static auto members(auto& self) {
    return std::tie(self.depth, self.name, self.host_name, self.kind, self.lanes, self.extents,
                    self.group, self.packed);
  }
};

/// What it takes to write a record's prelude and traits again, for another layout.
struct record_details {
  std::string type_name;  ///< In kernels.
  kept_traits traits;
  std::vector<member_node> nodes;

  static auto members(auto& self) { return std::tie(self.type_name, self.traits, self.nodes); }
};

struct described_record {
  record_layout layout;
  record_details details;

  static auto members(auto& self) { return std::tie(self.layout, self.details); }
};

/// It leaves out the hidden fields.
record_layout captured_layout(const device_layout& layout);

/// The columns of a container, as macro kernels take them.
described_record describe_container(const device_layout& layout);
/// The columns of a kernel's own struct, as a translated kernel takes them.
described_record describe_translated(const device_layout& layout);

}  // namespace clsoa::detail
