#include "transfer/lane.hpp"

#include "runtime/scope_exit.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <bit>

namespace clsoa::detail {
namespace {

/// Growing by doubling keeps reallocation rare; the usual limit is passed only by one huge record.
std::size_t grown(std::size_t needed, std::size_t limit) {
  return std::max(needed, std::min(std::bit_ceil(std::max<std::size_t>(needed, 64 << 10)), limit));
}

void empty(slot& target) {
  target.pinned.reset();
  target.data.reset();
  target.size = 0;
}

}  // namespace

// A device writes at half speed to memory that is still in the cores' caches, so downloads need a
// ring that is larger than those.
lane::lane(runtime& owner)
    : owner_(owner), stream_(owner.stream()), in_background_(false), ring_(6), windows_(2) {}

// A split or join waits behind any running kernel, and the link needs windows to go on with.
lane::lane(runtime& owner, own_queues)
    : owner_(owner),
      stream_(owner.context(), owner.device()),
      in_background_(true),
      ring_(5),
      windows_(3) {}

slot& lane::next_slot(std::size_t size) {
  slot& chosen = ring_[turn_++ % ring_.size()];
  await(std::exchange(chosen.busy_until, {}));  // It may belong to an earlier transfer.
  if (chosen.size < size) {
    empty(chosen);
    size = grown(size, tuning.slot);
    chosen.data = allocate_host(size);
    chosen.size = size;
    chosen.pinned = pin::attempt(owner_, chosen.data.get(), size);
  }
  return chosen;
}

memory lane::allocate(std::size_t size) {
  // A shortage trims every lane, and this thread holds this one's lock.
  allocating_ = true;
  const scope_exit done([this] { allocating_ = false; });
  return owner_.allocate(size, stream_);
}

cl_mem lane::window(std::size_t turn, std::size_t size) {
  sized_buffer& chosen = windows_[turn % windows_.size()];
  if (chosen.size < size) {
    chosen = {};
    size = grown(size, tuning.window);
    chosen = {allocate(size), size};
  }
  return chosen.buffer.get();
}

const command_stream& lane::link_stream() {
  if (!link_stream_) link_stream_.emplace(owner_.context(), owner_.device());
  return *link_stream_;
}

void lane::trim() {
  if (allocating_) return;
  const std::unique_lock held(mutex_, std::try_to_lock);
  if (!held) return;
  for (slot& each : ring_) {
    // Waiting could hang: this stream may itself be waiting for the thread that is short of memory.
    if (is_pending(each.busy_until)) continue;
    each.busy_until = {};
    empty(each);
  }
  for (sized_buffer& each : windows_) each = {};
}

}  // namespace clsoa::detail
