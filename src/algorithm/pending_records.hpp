#pragma once

#include "algorithm/algorithm_context.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail::algorithm {

/// A container's next records, written beside its present ones. So an output may also be an input,
/// and a failure before `install` changes nothing.
class pending_records {
 public:
  /// The new records are in `layout`. Throws clsoa::error if the device cannot hold `count`
  /// records, or if a column is mapped.
  pending_records(const algorithm_context& context, container& target, const device_layout& layout,
                  std::size_t count);

  /// In records; no less than the container has now.
  [[nodiscard]] std::size_t capacity() const noexcept { return fresh_.capacity; }

  /// Makes a buffer that is already written, with room for the capacity, one of the columns.
  void supply(std::size_t column, scratch buffer);
  /// Gives these columns their memory, and returns all the columns.
  const device_columns& allocate(std::span<const std::size_t> which);
  const device_columns& allocate() { return allocate(fresh_.layout->all_columns()); }
  /// Only the first `count` of the new records are to be installed.
  void truncate(std::size_t count) noexcept { count_ = count; }

  /// The container's old buffers become scratch memory.
  void install();
  /// Installs two results that belong together. If only one can be installed, that one is lost.
  friend void install_both(pending_records& first, pending_records& second);
  /// Call it while handling a failure that has left the container out of step with another result.
  void lose() const;

 private:
  const algorithm_context& context_;
  container& target_;
  std::size_t count_;
  device_columns fresh_;
  std::vector<scratch> loans_;
};

/// Room for the records that are about to replace those of `target`, of which there are at most
/// `most`. A loop's results are seldom much longer than the last, so with this much room a call
/// need not wait for the count before it writes them.
inline std::size_t likely_room(const container& target, std::size_t most) {
  return std::min(most, target.size() + target.size() / 8 + 32);
}

}  // namespace clsoa::detail::algorithm
