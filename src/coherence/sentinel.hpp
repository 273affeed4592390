#pragma once

#include "coherence/ledger.hpp"
#include "schema/schema.hpp"

#include <clsoa/detail/record_range.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace clsoa::detail {

/// Catches writes through references that a binding has invalidated, which would otherwise vanish
/// silently, by keeping a copy of some of the host's records.
class sentinel {
 public:
  /// A vector of up to this many bytes is watched whole.
  static constexpr std::size_t small_vector = std::size_t{32} << 10;

  /// Starts over with the records as they are now. `favourite` is the one most likely to be kept.
  void watch(const schema& type, const std::byte* records, std::size_t size, std::size_t favourite,
             bool everything);
  void stop() noexcept { watched_.clear(); }

  /// Records from `size` on have been removed, and their memory may have been reused since.
  void truncate(std::size_t size) noexcept { size_ = std::min(size_, size); }

  /// Throws clsoa::error if a field within `range` has changed and the ledger knows of no write.
  /// Such changes are undone first, so that host and device agree again.
  void verify(std::byte* records, record_range range, const ledger& history) const;

  /// The library itself has changed these records.
  void refresh(const std::byte* records, record_range range) noexcept;

 private:
  template <class Visit>
  void for_each_overlap(record_range range, Visit visit) const;
  void undo_changes(std::byte* records, record_range range, const ledger& history) const;

  const schema* type_ = nullptr;
  std::size_t size_ = 0;
  std::vector<record_range> watched_;
  std::vector<std::byte> copies_;
};

}  // namespace clsoa::detail
