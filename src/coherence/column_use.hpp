#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace clsoa::detail {

enum class access_mode : std::uint8_t {
  read,
  write,      ///< Some values may change, and the rest must be kept.
  overwrite,  ///< Every value is replaced without being read.
};

/// What the device is about to do with one column.
struct column_use {
  std::size_t column = 0;
  access_mode mode = access_mode::read;

  [[nodiscard]] bool reads() const noexcept { return mode != access_mode::overwrite; }
  [[nodiscard]] bool writes() const noexcept { return mode != access_mode::read; }
};

/// Most records have few columns, and a launch over those does not allocate.
class column_uses : public boost::container::small_vector<column_use, 8> {
 public:
  using small_vector::small_vector;

  /// These columns, all in one mode.
  column_uses(std::span<const std::size_t> columns, access_mode mode) {
    for (const std::size_t column : columns) push_back({column, mode});
  }

  [[nodiscard]] bool any_write() const noexcept {
    return std::any_of(begin(), end(), [](const column_use& use) { return use.writes(); });
  }
  [[nodiscard]] std::span<const column_use> span() const noexcept { return {data(), size()}; }
};

}  // namespace clsoa::detail
