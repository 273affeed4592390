#pragma once

#include "runtime/host_memory.hpp"
#include "runtime/pinning.hpp"
#include "runtime/runtime.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace clsoa::detail {

/// Pinned host memory that one piece of a transfer passes through.
struct slot {
  host_memory data;
  std::size_t size = 0;
  std::shared_ptr<pin> pinned;
  event busy_until;
};

/// A stream, with the staging memory of one transfer at a time. The memory grows as it is needed.
class lane {
 public:
  /// On the program's queue, for transfers that the caller waits for.
  explicit lane(runtime& owner);
  /// Beside the program's kernels, for transfers that go one way.
  struct own_queues {};
  lane(runtime& owner, own_queues);

  [[nodiscard]] runtime& owner() const noexcept { return owner_; }
  [[nodiscard]] const command_stream& stream() const noexcept { return stream_; }

  /// Whether it may work in mapped columns. PoCL confuses two queues' mappings of one buffer, even
  /// if events keep them apart, and crashes.
  [[nodiscard]] bool can_map() const noexcept {
    return owner_.caps().shared_memory && !(in_background_ && owner_.caps().is_pocl);
  }

  /// Hold this throughout a transfer.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  [[nodiscard]] std::size_t ring_size() const noexcept { return ring_.size(); }
  /// The next slot of the ring, once the device is done with it.
  slot& next_slot(std::size_t size);
  /// Goes back to the first slot, so that small transfers do not allocate and pin every one.
  void rewind() noexcept { turn_ = 0; }

  [[nodiscard]] std::size_t window_count() const noexcept { return windows_.size(); }
  /// A device buffer for whole records. The lane's windows take turns.
  cl_mem window(std::size_t turn, std::size_t size);

  /// A second queue, for reads and writes that overlap with the kernels on `stream()`.
  const command_stream& link_stream();

  /// `runtime::allocate`, for use during a transfer.
  memory allocate(std::size_t size);

  /// Frees the memory, unless a transfer is under way.
  void trim();

 private:
  struct sized_buffer {
    memory buffer;
    std::size_t size = 0;
  };

  runtime& owner_;
  command_stream stream_;
  bool in_background_;
  std::mutex mutex_;
  std::atomic<bool> allocating_{false};
  std::vector<slot> ring_;
  std::size_t turn_ = 0;
  std::vector<sized_buffer> windows_;
  std::optional<command_stream> link_stream_;
};

}  // namespace clsoa::detail
