#include "runtime/pinned_pool.hpp"

#include "schema/value_type.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace clsoa::detail {
namespace {

constexpr std::size_t smallest_block = std::size_t{64} << 10;
// A pin costs as much device memory as it covers, so larger blocks are neither pinned nor kept.
constexpr std::size_t largest_block = std::size_t{256} << 20;
// This is what the transfers of a queue can have in use at once.
constexpr std::size_t usual_idle_bytes = std::size_t{96} << 20;

}  // namespace

pinned_pool::loan& pinned_pool::loan::operator=(loan&& other) noexcept {
  if (!held_.empty()) pool_->take_back(held_);
  pool_ = other.pool_;
  held_.swap(other.held_);
  return *this;
}

pinned_pool::loan::~loan() {
  if (!held_.empty()) pool_->take_back(held_);
}

pinned_pool::loan pinned_pool::borrow(std::size_t size) {
  loan result;
  result.pool_ = this;
  if (size == 0) return result;
  // With two sizes to each doubling, a block fits many later requests and wastes little.
  if (size <= largest_block)
    size = round_up(size, std::max(std::bit_floor(size) / 2, smallest_block));
  {
    const std::scoped_lock lock(mutex_);
    const auto fitting = std::ranges::find_if(
        idle_, [size](const block& each) { return size <= each.size && each.size <= 2 * size; });
    if (fitting != idle_.end()) {
      idle_bytes_ -= fitting->size;
      result.held_.splice(result.held_.end(), idle_, fitting);
      return result;
    }
  }
  block& made = result.held_.emplace_back(block{allocate_host(size), size, nullptr});
  if (size <= largest_block) made.pinned = pin::attempt(owner_, made.data.get(), size);
  return result;
}

void pinned_pool::take_back(block_list& returned) noexcept {
  if (returned.front().size > largest_block) return returned.clear();
  block_list freed;  // Unpinning waits for the driver, so it happens once the lock is released.
  const std::scoped_lock lock(mutex_);
  largest_ = std::max(largest_, returned.front().size);
  idle_bytes_ += returned.front().size;
  idle_.splice(idle_.end(), returned);
  // An exchange of messages needs a block for each direction.
  while (idle_bytes_ > usual_idle_bytes + 2 * largest_) {
    idle_bytes_ -= idle_.front().size;
    freed.splice(freed.end(), idle_, idle_.begin());
  }
}

void pinned_pool::trim() {
  block_list freed;
  const std::scoped_lock lock(mutex_);
  freed.swap(idle_);
  idle_bytes_ = largest_ = 0;
}

}  // namespace clsoa::detail
