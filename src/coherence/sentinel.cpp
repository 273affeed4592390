#include "coherence/sentinel.hpp"

#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <cstring>

namespace clsoa::detail {
namespace {

constexpr std::size_t spread = 8;

// Padding is left out: a compiler may write it at will.
const field* first_difference(const schema& type, const std::byte* a, const std::byte* b) {
  for (const field& leaf : type.fields) {
    for (std::size_t k = 0; k < leaf.elements && !leaf.hidden; ++k) {
      const std::size_t offset = leaf.host_offset_of(k);
      if (std::memcmp(a + offset, b + offset, data_size(leaf.type)) != 0) return &leaf;
    }
  }
  return nullptr;
}

}  // namespace

/// Calls `visit(first record, count, index among the copies)`.
template <class Visit>
void sentinel::for_each_overlap(record_range range, Visit visit) const {
  const std::size_t limit = std::min(range.end(), size_);
  std::size_t before = 0;
  for (const record_range& each : watched_) {
    const std::size_t first = std::max(each.first, range.first);
    const std::size_t end = std::min(each.end(), limit);
    if (first < end) visit(first, end - first, before + first - each.first);
    before += each.count;
  }
}

void sentinel::watch(const schema& type, const std::byte* records, std::size_t size,
                     std::size_t favourite, bool everything) {
  stop();
  type_ = &type;
  size_ = size;
  const std::size_t affordable = std::max<std::size_t>(small_vector / type.record_size(), 2);
  const bool whole = everything || size <= std::max(affordable, spread);
  const std::size_t samples = std::min(affordable, spread);
  copies_.resize((whole ? size : samples + 1) * type.record_size());
  watched_.reserve(spread + 1);

  if (whole) {
    watched_.push_back({0, size});
  } else {
    watched_.push_back({std::min(favourite, size - 1), 1});
    for (std::size_t k = 0; k + 1 < samples; ++k) {
      watched_.push_back({(size - 1) / (samples - 1) * k, 1});
    }
    watched_.push_back({size - 1, 1});
  }
  refresh(records, {0, size});
}

void sentinel::verify(std::byte* records, record_range range, const ledger& history) const {
  if (watched_.empty()) return;
  // Every launch comes here, so this loop is kept apart from the search for what has changed.
  bool differs = false;
  for_each_overlap(range, [&differs, records, copies = copies_.data(), size = type_->record_size()](
                              std::size_t first, std::size_t count, std::size_t copy) {
    differs |= std::memcmp(records + first * size, copies + copy * size, count * size) != 0;
  });
  if (differs) undo_changes(records, range, history);
}

void sentinel::undo_changes(std::byte* records, record_range range, const ledger& history) const {
  const field* changed = nullptr;
  std::size_t culprit = 0;
  for_each_overlap(range, [&](std::size_t first, std::size_t count, std::size_t copy) {
    const std::size_t size = type_->record_size();
    for (std::size_t index = first, offset = copy * size; index < first + count;
         ++index, offset += size) {
      std::byte* record = records + index * size;
      if (std::memcmp(record, &copies_[offset], size) == 0 ||
          history.written_since_binding(index)) {
        continue;
      }
      const field* leaf = first_difference(*type_, record, &copies_[offset]);
      if (leaf == nullptr) continue;
      std::memcpy(record, &copies_[offset], size);
      if (changed == nullptr) {
        changed = leaf;
        culprit = index;
      }
    }
  });
  if (changed != nullptr) {
    throw error(concat(type_->display_name(*changed), " of record ", culprit,
                       " was written through a reference, pointer or iterator kept from before the "
                       "soa_vector was bound to a kernel, which invalidates them. The write has "
                       "been undone; index the vector again after each launch"));
  }
}

void sentinel::refresh(const std::byte* records, record_range range) noexcept {
  for_each_overlap(range, [&](std::size_t first, std::size_t count, std::size_t copy) {
    const std::size_t size = type_->record_size();
    std::memcpy(&copies_[copy * size], records + first * size, count * size);
  });
}

}  // namespace clsoa::detail
