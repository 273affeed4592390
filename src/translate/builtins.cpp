#include "translate/builtins.hpp"

#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail::translation {

bool updates_one_object(std::string_view name) {
  constexpr std::string_view with_result[]{"fract", "frexp",  "lgamma_r",
                                           "modf",  "remquo", "sincos"};
  return name.starts_with("atomic_") || name.starts_with("atom_") ||
         std::ranges::count(with_result, name) > 0;
}

std::optional<vector_transfer> vector_transfer_named(std::string_view name) {
  for (const std::size_t lanes : {2, 3, 4, 8, 16}) {
    if (name == concat("vload", lanes)) return vector_transfer{lanes, false};
    if (name == concat("vstore", lanes)) return vector_transfer{lanes, true};
  }
  return std::nullopt;
}

}  // namespace clsoa::detail::translation
