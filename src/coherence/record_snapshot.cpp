#include "coherence/record_snapshot.hpp"

#include "coherence/ranges.hpp"
#include "schema/host_record.hpp"

#include <algorithm>
#include <cstring>

namespace clsoa::detail {

void record_snapshot::cover(const std::byte* records, record_range range) {
  const std::size_t kept = range.first == range_.first ? std::min(range.count, range_.count) : 0;
  bytes_.resize(range.count * type_.record_size());
  range_ = range;
  update(records, {range.first + kept, range.count - kept});
}

void record_snapshot::update(const std::byte* records, record_range range) noexcept {
  const auto [first, count] = intersection(range, range_);
  const std::size_t size = type_.record_size();
  if (count == 0) return;
  std::memcpy(&bytes_[(first - range_.first) * size], records + first * size, count * size);
}

std::optional<changed_field> record_snapshot::undo_changes(std::byte* records,
                                                           record_range range) const {
  const auto [first, count] = intersection(range, range_);
  if (count == 0) return std::nullopt;
  const std::size_t size = type_.record_size();
  std::byte* record = records + first * size;
  const std::byte* copy = &bytes_[(first - range_.first) * size];
  if (std::memcmp(record, copy, count * size) == 0) return std::nullopt;

  std::optional<changed_field> found;
  for (std::size_t index = first; index < first + count; ++index, record += size, copy += size) {
    const field* leaf = first_difference(type_, record, copy);
    if (leaf == nullptr) continue;
    std::memcpy(record, copy, size);
    if (!found) found = changed_field{index, leaf};
  }
  return found;
}

}  // namespace clsoa::detail
