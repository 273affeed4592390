#pragma once

// Which values an index can have. A translation relies on this, so it must never be wrong.

#include "source/function_body.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace clsoa::detail::translation {

/// Both ends are included, and fit an `int`.
struct index_range {
  std::size_t least = 0;
  std::size_t most = 0;
  /// The range comes from a mask or a remainder, so its data may never reach `most`.
  bool is_loose = false;
};

/// One for each of the body's expressions: nothing unless it is an integer that is known to be in
/// a range. Ranges come from constants, from the counters of `for` loops, and from `%` and `&`.
std::vector<std::optional<index_range>> find_index_ranges(const source::function_body& body,
                                                          std::span<const source::token> tokens);

}  // namespace clsoa::detail::translation
