#pragma once

#include "schema/schema.hpp"
#include "source/types.hpp"

namespace clsoa::detail::source {

enum class union_fields : bool {
  /// A union is one run of bytes. An anonymous one goes by the name of its first member.
  one,
  /// Each member of a union has fields of its own, and those overlap.
  each_member,
};

/// A complete type of a kernel's as a record, whose "host" offsets are those on the device.
/// Anonymous structs are flattened. The result lives until the process ends, and types that are
/// declared alike give one object.
const schema& declared_schema(const data_type& type, union_fields unions = union_fields::one);

}  // namespace clsoa::detail::source
