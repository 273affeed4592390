#pragma once

// Layouts with a column for each field, or for each group of fields.

#include "layout/device_layout.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// What is asked for one field.
struct field_option {
  std::size_t group = 0;  ///< Fields with the same number, other than zero, share a column.
  bool packed = false;    ///< A three-lane vector takes three lanes, not four.
};

/// `options` has an entry for each field.
std::vector<column> grouped_columns(std::span<const field> fields,
                                    const std::vector<field_option>& options);
const device_layout& grouped_layout(const schema& type, const std::vector<field_option>& options);

/// The layout that the type's `record_traits` ask for, which is that of macro kernels.
const device_layout& traits_layout(const schema& type);

}  // namespace clsoa::detail
