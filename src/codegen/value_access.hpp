#pragma once

// OpenCL C that reads or writes one scalar or vector in a column.

#include "layout/placement.hpp"

#include <cstddef>
#include <string>
#include <string_view>

namespace clsoa::detail {

/// How a value lies in memory.
struct stored_value {
  value_type type{};
  bool is_packed = false;       ///< It has three lanes, and the fourth belongs to something else.
  std::size_t alignment = 128;  ///< Within a struct of the host's, it may be less than its type's.

  stored_value(value_type of = {}) : type(of) {}
  stored_value(const placement& at)
      : type(at.leaf->type), is_packed(at.is_packed()), alignment(at.alignment()) {}
};

/// An expression for the value at the `global uchar*` that `address` gives. A half is read as a
/// float, and a bool as 0 or 1.
std::string read_value(const stored_value& value, std::string_view address);

/// An expression for `value` as the type `to`, which has as many lanes.
std::string converted_to(value_type to, std::string_view value);

/// A statement that writes `source` there.
std::string write_value(const stored_value& value, std::string_view address,
                        std::string_view source);

}  // namespace clsoa::detail
