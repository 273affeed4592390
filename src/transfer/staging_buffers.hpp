#pragma once

#include "runtime/pinned_pool.hpp"
#include "runtime/runtime.hpp"

#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

namespace clsoa::detail {

/// The queues and memory that one transfer pipeline at a time works with. A *slot* is pinned host
/// memory for one step of a transfer, and a *window* is a device buffer for whole records.
class staging_buffers final : public service {
 public:
  /// On the program's queue, for transfers that the caller waits for.
  explicit staging_buffers(runtime& owner);
  /// On a queue of its own, for transfers that run beside the program's kernels.
  struct in_background {};
  staging_buffers(runtime& owner, in_background);

  [[nodiscard]] runtime& owner() const noexcept { return owner_; }
  [[nodiscard]] const command_stream& stream() const noexcept { return stream_; }
  /// A second queue, for reads and writes that overlap with the kernels on `stream()`.
  const command_stream& link_stream();

  /// Whether the host may work in mapped columns. PoCL confuses two queues' mappings of one buffer,
  /// even if events keep them apart, and crashes.
  [[nodiscard]] bool can_map() const noexcept {
    return owner_.caps().shared_memory && !(is_in_background_ && owner_.caps().is_pocl);
  }

  /// Hold this while using anything below.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  /// A slot, or nothing if the `taken` that the caller already has are all that it may have.
  std::optional<pinned_pool::loan> take_slot(std::size_t size, std::size_t taken);
  /// Takes back a slot that a write on `stream()` is still reading.
  void release_after(event write, pinned_pool::loan slot);
  /// Every such write has ended.
  void release_slots() noexcept { busy_slots_.clear(); }

  [[nodiscard]] std::size_t window_count() const noexcept { return windows_.size(); }
  /// The windows take turns, and grow as they are needed.
  memory window(std::size_t turn, std::size_t size);

  /// Frees what no transfer is using.
  void trim() override;

 private:
  struct busy_slot {
    event write;
    pinned_pool::loan slot;
  };

  struct sized_buffer {
    memory buffer;
    std::size_t size = 0;
  };

  runtime& owner_;
  pinned_pool& pool_ = owner_.use<pinned_pool>();
  command_stream stream_;
  std::optional<command_stream> link_stream_;
  bool is_in_background_;
  std::recursive_mutex mutex_;  ///< A shortage of memory during a transfer calls `trim`.
  std::size_t most_slots_;
  std::deque<busy_slot> busy_slots_;
  std::vector<sized_buffer> windows_;
};

}  // namespace clsoa::detail
