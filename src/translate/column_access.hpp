#pragma once

// OpenCL C that reaches the objects of containers in their columns.

#include "layout/device_layout.hpp"
#include "translate/name_pool.hpp"
#include "translate/pointer_index.hpp"
#include "translate/pointer_trace.hpp"

#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace clsoa::detail::translation {

/// A column of a container, or its pitch. Functions take these as parameters, in this order.
struct column_id {
  static constexpr std::size_t pitch = std::numeric_limits<std::size_t>::max();

  std::size_t container = 0;
  std::size_t column = 0;

  friend auto operator<=>(const column_id&, const column_id&) = default;
};

/// The columns that some code uses, and whether it writes each.
using column_uses = std::map<column_id, bool>;

struct container_columns {
  std::string_view name;  ///< That of the first parameter that takes it.
  const device_layout* layout = nullptr;
};

/// Each call that returns code adds the columns that the code needs to `uses`.
class column_access {
 public:
  column_access(std::vector<container_columns> containers, name_pool& names);

  /// An lvalue for a scalar or vector.
  std::string value(const reference& object, const position& at, column_uses& uses);
  /// A true pointer to a scalar or vector. Empty if the layout leaves none that is whole and
  /// aligned.
  std::string pointer(const reference& object, const position& at, column_uses& uses);
  /// A call that copies a struct or union to `variable`, or from it if `object.writes`.
  std::string copy(const reference& object, const position& at, std::string_view variable,
                   column_uses& uses);

  [[nodiscard]] std::string_view container_name(std::size_t container) const {
    return containers_[container].name;
  }
  std::string_view name(column_id id);
  /// "global const float* restrict bodies_mass".
  std::string declaration(column_id id, bool writes, bool is_restrict = false);

  /// The types and functions on which the code that was given out relies.
  [[nodiscard]] std::string definitions() const { return types_ + functions_; }

 private:
  struct function_with_columns {
    std::string_view name;
    column_uses uses{};
  };

  // These are in column_access.cpp.
  [[nodiscard]] const placement* find(std::size_t container, const field& leaf) const;
  [[nodiscard]] bool is_array_of_values(column_id id) const;
  [[nodiscard]] std::size_t alignment_of(const target& object) const;
  std::string address(const target& object, const position& at, bool writes, column_uses& uses);
  std::string column_bytes(column_id id, bool writes, column_uses& uses);
  std::string offset_call(std::size_t container, const placement& place, const position& at,
                          column_uses& uses);
  std::string_view offset_function(std::size_t container, const placement& place,
                                   position::counting counts);
  std::string aliasing_type(const std::string& type, std::size_t alignment);
  void define(std::string_view head, std::string_view body);

  // These are in record_snapshot.cpp.
  const function_with_columns& copy_function(const target& object, bool writes);
  std::string_view byte_copy_function(std::size_t size, std::size_t alignment, bool writes);
  std::string copy_field(const target& object, const placement& place, bool writes,
                         column_uses& uses);

  std::vector<container_columns> containers_;
  name_pool& names_;
  std::map<std::pair<std::size_t, const field*>, const placement*> placements_;
  std::map<column_id, std::string_view> column_names_;
  std::map<std::tuple<std::size_t, const field*, position::counting>, std::string_view> offsets_;
  std::map<std::tuple<std::size_t, const record_part*, bool>, function_with_columns> copies_;
  std::map<std::string, std::string_view> shared_names_;
  std::string types_, functions_;
};

}  // namespace clsoa::detail::translation
