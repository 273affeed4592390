#pragma once

#include "schema/schema.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace clsoa::detail {

struct changed_field {
  std::size_t record = 0;
  const field* leaf = nullptr;
};

/// Copies of one run of a vector's host records. Each call ignores the records outside that run.
class record_snapshot {
 public:
  explicit record_snapshot(const schema& type) : type_(type) {}

  [[nodiscard]] record_range range() const noexcept { return range_; }

  /// Copies the records of `range` that are not copied yet, and drops the copies outside it.
  void cover(const std::byte* records, record_range range);
  void clear() noexcept { range_ = {}; }

  /// Copies these records again.
  void update(const std::byte* records, record_range range) noexcept;

  /// Restores each of these records that differs from its copy, and returns the first difference.
  std::optional<changed_field> undo_changes(std::byte* records, record_range range) const;

 private:
  const schema& type_;
  record_range range_;
  std::vector<std::byte> bytes_;
};

}  // namespace clsoa::detail
