#include "profile/change_detector.hpp"

#include "profile/hash.hpp"
#include "schema/schema.hpp"

#include <algorithm>
#include <cstring>

namespace clsoa::detail {
namespace {

constexpr std::size_t records_per_piece = 1024;

/// Word by word down the records, so that the inner loop has a fixed width.
template <class Word>
std::uint64_t fold(std::uint64_t hash, const std::byte* first, std::size_t size, std::size_t stride,
                   std::size_t count) {
  for (std::size_t offset = 0; offset < size; offset += sizeof(Word)) {
    for (std::size_t index = 0; index < count; ++index) {
      Word word{};
      std::memcpy(&word, first + index * stride + offset, sizeof(Word));
      hash = mix(hash, word);
    }
  }
  return hash;
}

/// Padding is left out: it does not travel.
std::uint64_t digest_of(const column& held, const std::byte* records, std::size_t stride,
                        std::size_t count) {
  std::uint64_t hash = 0;
  for (const placement& part : held.parts) {
    const field& leaf = *part.leaf;
    const std::size_t size = leaf.size;
    const auto by_word = size % 4 == 0 ? fold<std::uint32_t> : fold<std::uint8_t>;
    for (std::size_t k = 0; k < leaf.elements; ++k) {
      hash = by_word(hash, records + leaf.host_offset_of(k), size, stride, count);
    }
  }
  return hash;
}

}  // namespace

change_detector::verdict change_detector::compare(const traced_transfer& transfer,
                                                  std::size_t column) {
  return update(transfer, column, transfer.layout.type->record_size());
}

change_detector::verdict change_detector::update(const traced_transfer& transfer,
                                                 std::size_t column, std::size_t stride) {
  verdict result;
  for (const record_range& range : transfer.ranges) {
    for (std::size_t first = range.first, end = 0; first < range.end(); first = end) {
      end = std::min(range.end(), round_up(first + 1, records_per_piece));
      const std::byte* records = transfer.host + (first - transfer.host_first) * stride;
      const piece now{end - first,
                      digest_of(transfer.layout.columns[column], records, stride, end - first)};

      auto old = pieces_.lower_bound(first);
      if (old != pieces_.end() && old->first == first && old->second.count == now.count) {
        (old->second.digest == now.digest ? result.unchanged : result.changed) += now.count;
      }
      if (old != pieces_.begin() && std::prev(old)->first + std::prev(old)->second.count > first)
        --old;
      pieces_.emplace_hint(pieces_.erase(old, pieces_.lower_bound(end)), first, now);
    }
  }
  return result;
}

}  // namespace clsoa::detail
