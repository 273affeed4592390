#include "storage/record_digests.hpp"

#include "coherence/ranges.hpp"
#include "runtime/thread_pool.hpp"
#include "schema/value_type.hpp"

#include <string_view>

namespace clsoa::detail {

record_range record_digests::widen(record_range range) const noexcept {
  const std::size_t first = range.first / block_ * block_;
  return intersection({first, round_up(range.end(), block_) - first}, {0, count_});
}

record_range record_digests::records_of(std::size_t block) const noexcept {
  return intersection({block * block_, block_}, {0, count_});
}

record_range record_digests::blocks_within(record_range range) const noexcept {
  const std::size_t first = (range.first + block_ - 1) / block_;
  const std::size_t end = range.end() >= count_ ? digests_.size() : range.end() / block_;
  return {first, std::max(first, end) - first};
}

void record_digests::hash(const std::byte* records, record_range blocks,
                          std::size_t* digests) const {
  constexpr std::size_t share = 256;
  const auto hash_share = [&](std::size_t task) {
    for (std::size_t k = task * share; k < std::min(blocks.count, (task + 1) * share); ++k) {
      const auto [first, count] = records_of(blocks.first + k);
      digests[k] = std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(records) + first * record_size_, count * record_size_});
    }
  };
  if (blocks.count <= share) return hash_share(0);
  parallel_job((blocks.count + share - 1) / share, hash_share).finish();
}

void record_digests::take(const std::byte* records, std::size_t count) {
  digests_.resize((count + block_ - 1) / block_);
  count_ = count;
  update(records, {0, count});
}

void record_digests::truncate(std::size_t count) noexcept {
  if (count >= count_) return;
  digests_.resize(count / block_);
  count_ = digests_.size() * block_;
}

void record_digests::clear() noexcept {
  digests_ = std::vector<std::size_t>();
  count_ = 0;
}

void record_digests::update(const std::byte* records, record_range range) {
  const record_range blocks = blocks_within(range);
  if (blocks.count > 0) hash(records, blocks, &digests_[blocks.first]);
}

std::vector<record_range> record_digests::changes(const std::byte* records,
                                                  record_range range) const {
  const record_range blocks = blocks_within(range);
  std::vector<std::size_t> present(blocks.count);
  hash(records, blocks, present.data());
  std::vector<record_range> changed;
  for (std::size_t k = 0; k < blocks.count; ++k) {
    if (present[k] != digests_[blocks.first + k]) changed.push_back(records_of(blocks.first + k));
  }
  return changed;
}

}  // namespace clsoa::detail
