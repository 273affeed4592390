#pragma once

#include <cstddef>

namespace clsoa::detail {

struct record_range {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] std::size_t end() const noexcept { return first + count; }
  friend bool operator==(record_range, record_range) = default;
};

}  // namespace clsoa::detail
