#include "mpi/staging.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <utility>

namespace clsoa::detail::mpi {
namespace {

constexpr std::size_t smallest = std::size_t{64} << 10;
// A pin costs as much device memory as it covers, so larger blocks are neither pinned nor kept.
constexpr std::size_t largest_kept = std::size_t{256} << 20;

}  // namespace

/// Keeps the two largest blocks: one for each direction.
class staging::pool final : public service {
 public:
  explicit pool(runtime& /*owner*/) {}

  /// The smaller block that is large enough, or an empty one.
  slot take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (idle_[1].size < idle_[0].size) std::swap(idle_[0], idle_[1]);
    for (slot& each : idle_) {
      if (each.size >= size) return std::exchange(each, {});
    }
    return {};
  }

  /// Leaves in `block` whichever is not kept.
  void offer(slot& block) noexcept {
    const std::scoped_lock lock(mutex_);
    slot& smaller = *std::ranges::min_element(idle_, {}, &slot::size);
    if (smaller.size < block.size && block.size <= largest_kept) std::swap(smaller, block);
  }

  void trim() override {
    std::array<slot, 2> freed;
    const std::scoped_lock lock(mutex_);
    freed.swap(idle_);
  }

 private:
  std::mutex mutex_;
  std::array<slot, 2> idle_;
};

staging::staging(runtime& owner, std::size_t size) : pool_(owner.use<pool>()) {
  if (size == 0) return;
  memory_ = pool_.take(size);
  if (memory_.data) return;
  const bool is_kept = size <= largest_kept;
  memory_.size = is_kept ? std::bit_ceil(std::max(size, smallest)) : size;
  memory_.data = allocate_host(memory_.size);
  if (is_kept) memory_.pinned = pin::attempt(owner, data(), memory_.size);
}

staging::~staging() { pool_.offer(memory_); }

}  // namespace clsoa::detail::mpi
