#pragma once

#include "algorithm/algorithm_context.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace clsoa::detail::algorithm {

/// Integers on the device, none of them negative or out of range.
struct index_list {
  cl_mem buffer = nullptr;
  std::size_t count = 0;
  std::size_t width = sizeof(cl_uint);
};

/// Columns that one kernel copies from, and their twins, as kernels/column_slots.cl takes them.
struct column_batch {
  static constexpr std::size_t most_columns = 8;

  const device_columns* from = nullptr;
  const device_columns* to = nullptr;
  std::span<const std::size_t> which{};

  [[nodiscard]] std::size_t planes() const;
  /// Adds the kernel's COLUMN_PARAMETERS.
  void add_to(argument_pack& arguments) const;
};

/// Whether a batch holds all the columns, and a few work-items can soon copy each whole record.
inline bool is_narrow(const device_layout& layout) {
  constexpr std::size_t widest = 128;
  return layout.columns.size() <= column_batch::most_columns &&
         layout.type->record_size() <= widest;
}

/// to[to_first + k] = from[from_first + indices[k]], one plane after another.
/// It suits indices that ascend.
void gather_columns(const algorithm_context& context, const device_columns& from,
                    std::size_t from_first, const device_columns& to, std::size_t to_first,
                    std::span<const std::size_t> which, index_list indices);

/// An element of a column, as `count` of the widest type that divides it.
struct element_units {
  explicit element_units(std::size_t stride);
  std::size_t size;
  std::size_t count;
  std::string name;
};

}  // namespace clsoa::detail::algorithm
