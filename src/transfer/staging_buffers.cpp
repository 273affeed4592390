#include "transfer/staging_buffers.hpp"

#include "transfer/tuning.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace clsoa::detail {

// Together the slots are larger than the cores' caches, where a device would write at half speed.
staging_buffers::staging_buffers(runtime& owner)
    : owner_(owner),
      stream_(owner.stream()),
      is_in_background_(false),
      most_slots_(6),
      windows_(2) {}

// A conversion waits behind any running kernel, and the link needs windows to go on with.
staging_buffers::staging_buffers(runtime& owner, in_background)
    : owner_(owner),
      stream_(owner.context(), owner.device()),
      is_in_background_(true),
      most_slots_(5),
      windows_(3) {}

const command_stream& staging_buffers::link_stream() {
  if (!link_stream_) link_stream_.emplace(owner_.context(), owner_.device());
  return *link_stream_;
}

std::optional<pinned_pool::loan> staging_buffers::take_slot(std::size_t size, std::size_t taken) {
  if (taken >= most_slots_) return std::nullopt;
  if (taken + busy_slots_.size() >= most_slots_) {
    await(busy_slots_.front().write);
    busy_slots_.pop_front();
  }
  return pool_.borrow(size);
}

void staging_buffers::release_after(event write, pinned_pool::loan slot) {
  busy_slots_.emplace_back() = {std::move(write), std::move(slot)};
}

memory staging_buffers::window(std::size_t turn, std::size_t size) {
  sized_buffer& chosen = windows_[turn % windows_.size()];
  if (chosen.size < size) {
    chosen = {};
    // Doubling keeps reallocation rare. Only one huge record passes the usual size.
    size = std::max(size, std::min(std::bit_ceil(size), tuning.window));
    chosen = {owner_.allocate(size, stream_), size};
  }
  return chosen.buffer;
}

void staging_buffers::trim() {
  // Waiting could hang: a transfer may itself be waiting for the thread that is short of memory.
  const std::unique_lock held(mutex_, std::try_to_lock);
  if (!held) return;
  while (!busy_slots_.empty() && !is_pending(busy_slots_.front().write)) busy_slots_.pop_front();
  // A step that is under way has a reference of its own to its window.
  for (sized_buffer& each : windows_) each = {};
}

}  // namespace clsoa::detail
