#include "translate/index_variation.hpp"

#include <algorithm>

namespace clsoa::detail::translation {

variation either(variation first, variation second) {
  if (first == second || std::min(first, second) == variation::unknown)
    return std::max(first, second);
  const variation both = mixed(first, second);
  return both == variation::uniform ? variation::group : both;
}

variation sum(variation left, variation right) {
  const auto [less, more] = std::minmax(left, right);
  if (less == variation::unknown) return less;
  if (is_shared(more)) return less == more ? more : mixed(left, right);
  // Twice the id still keeps neighbours close.
  if (less == variation::global_id && more == less) return less;
  // Adding a counter to the id is how a loop visits a work-item's neighbours.
  if (less >= variation::counter) return variation::scattered;
  return less == variation::group && more == variation::local_id ? variation::global_id : more;
}

variation product(variation left, variation right) {
  const variation result = mixed(left, right);
  const bool counts_grids = left == variation::grid || right == variation::grid;
  const bool is_grid =
      counts_grids && (result == variation::uniform || result == variation::counter);
  return is_grid ? variation::grid : result;
}

variation mixed(variation left, variation right) {
  const auto [less, more] = std::minmax(left, right);
  if (less == variation::unknown) return less;
  if (!is_shared(more)) return variation::scattered;
  return more == variation::grid ? variation::uniform : more;
}

variation stepped(variation value, variation step) {
  if (step == variation::grid && value == variation::global_id) return value;
  return mixed(mixed(value, step), variation::counter);
}

std::optional<variation> work_item_function(std::string_view name, bool is_first_dimension) {
  if (name == "get_global_id") return is_first_dimension ? variation::global_id : variation::group;
  if (name == "get_local_id") return is_first_dimension ? variation::local_id : variation::group;
  if (name == "get_global_linear_id") return variation::global_id;
  if (name == "get_group_id") return variation::group;
  if (name == "get_global_size" || name == "get_num_groups") return variation::grid;
  if (name == "get_local_size" || name == "get_global_offset") return variation::uniform;
  if (name.starts_with("get_") || name.starts_with("atom")) return variation::scattered;
  return std::nullopt;
}

}  // namespace clsoa::detail::translation
