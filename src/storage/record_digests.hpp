#pragma once

#include <clsoa/detail/record_range.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace clsoa::detail {

/// A hash of each block of a vector's host records, for vectors that are too large to copy.
/// A call that takes a range works on the blocks that lie wholly within it.
class record_digests {
 public:
  explicit record_digests(std::size_t record_size)
      : record_size_(record_size), block_(std::max<std::size_t>(1024 / record_size, 1)) {}

  [[nodiscard]] bool empty() const noexcept { return digests_.empty(); }
  /// The records of every block that `range` touches.
  [[nodiscard]] record_range widen(record_range range) const noexcept;

  /// Hashes the first `count` records.
  void take(const std::byte* records, std::size_t count);
  /// Drops the blocks that reach past the first `count` records.
  void truncate(std::size_t count) noexcept;
  void clear() noexcept;

  void update(const std::byte* records, record_range range);
  /// The records of each block that no longer has its hash, in ascending order.
  [[nodiscard]] std::vector<record_range> changes(const std::byte* records,
                                                  record_range range) const;

 private:
  [[nodiscard]] record_range records_of(std::size_t block) const noexcept;
  [[nodiscard]] record_range blocks_within(record_range range) const noexcept;
  void hash(const std::byte* records, record_range blocks, std::size_t* digests) const;

  std::size_t record_size_;
  std::size_t block_;      ///< The number of records in each block but the last.
  std::size_t count_ = 0;  ///< The number of records that are hashed.
  std::vector<std::size_t> digests_;
};

}  // namespace clsoa::detail
