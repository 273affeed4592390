#pragma once

#include "algorithm/algorithm_context.hpp"

#include <cstddef>
#include <vector>

namespace clsoa::detail::algorithm {

/// A container's next records, written beside its present ones. So an output may also be an input,
/// and a failure before `install` changes nothing.
class replacement {
 public:
  /// The new records are in `layout`. Throws clsoa::error if the device cannot hold `count`
  /// records, or if a column is mapped.
  replacement(const algorithm_context& context, container& target, const device_layout& layout,
              std::size_t count);

  /// In records; no less than the container has now.
  [[nodiscard]] std::size_t capacity() const noexcept { return fresh_.capacity; }

  /// Makes a buffer that is already written, with room for the capacity, one of the columns.
  void supply(std::size_t column, scratch buffer);
  /// The columns that are still to be written.
  [[nodiscard]] std::vector<std::size_t> missing() const;
  /// Gives those their memory, and returns them all.
  const device_columns& allocate();

  /// The container's old buffers become scratch memory.
  void install();

 private:
  const algorithm_context& context_;
  container& target_;
  std::size_t count_;
  device_columns fresh_;
  std::vector<scratch> loans_;
};

}  // namespace clsoa::detail::algorithm
