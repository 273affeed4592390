#pragma once

// How a value differs between neighbouring work-items. This only guides the choice of a layout, so
// it may be wrong about odd code without harm to the results.

#include <cstdint>
#include <optional>
#include <string_view>

namespace clsoa::detail::translation {

/// A pointer varies as its index does. The order is from the least variation to the most.
enum class variation : std::uint8_t {
  unknown,    ///< Nothing has been assigned yet.
  uniform,    ///< It is the same throughout the launch.
  grid,       ///< It is a multiple of the number of work-groups, as the global size is.
  group,      ///< It differs between work-groups, or between rows, but not within a row.
  counter,    ///< It is the same for neighbours, but changes in a loop.
  local_id,   ///< It rises by one from each work-item to the next, and starts anew in each group.
  global_id,  ///< It rises by one from each work-item to the next.
  scattered,
};

inline bool is_shared(variation value) { return value < variation::local_id; }

/// For a variable that is given both values, or a choice between them.
variation either(variation first, variation second);
variation sum(variation left, variation right);
variation product(variation left, variation right);
/// For the result of any other operation, or a value that is loaded by an index.
variation mixed(variation left, variation right = variation::uniform);
/// For a variable to which `step` is added, perhaps again and again.
variation stepped(variation value, variation step);

/// Nothing unless the built-in tells a work-item's place, or the size of the launch.
std::optional<variation> work_item_function(std::string_view name, bool is_first_dimension);

}  // namespace clsoa::detail::translation
