#pragma once

#include <clsoa/detail/record_range.hpp>

#include <algorithm>
#include <cstddef>

namespace clsoa::detail {

/// The records that both ranges hold.
inline record_range intersection(record_range a, record_range b) noexcept {
  const std::size_t first = std::max(a.first, b.first);
  return {first, std::max(first, std::min(a.end(), b.end())) - first};
}

/// The shortest range that holds both.
inline record_range hull(record_range a, record_range b) noexcept {
  const std::size_t first = std::min(a.first, b.first);
  return {first, std::max(a.end(), b.end()) - first};
}

}  // namespace clsoa::detail
