#pragma once

#include "transfer/transfer.hpp"

#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

namespace clsoa::detail {

/// Orders one container's asynchronous transfers with the commands on its queue, while letting them
/// overlap with work on other containers. Safe to use from several threads.
class access_order {
 public:
  explicit access_order(runtime& owner) : owner_(owner) {}

  /// Blocks until the transfers have ended. Call it before destroying this or what they use.
  void await_transfers() const;

  /// Throws the error of a transfer or a queued command that has failed, if it is unreported.
  void report_failure();
  /// Commands that use the columns are about to be enqueued, so the queue waits for the transfers.
  void before_commands();
  /// `last` is the last of those commands, so a transfer need wait for no other.
  void after_commands(const event& last) noexcept;
  /// From now on, any command on the queue may be using the columns.
  void expect_unseen_commands() noexcept;

  /// Starts a transfer once all earlier uses have ended, and returns its event. `on_start` is
  /// called when nothing can refuse it any more, and `on_failure` on another thread.
  event post(const transfer& job, std::size_t known_failures, const std::function<void()>& on_start,
             std::function<void(cl_int)> on_failure);

 private:
  void hold_queue();

  runtime& owner_;
  std::mutex mutex_;
  std::shared_future<void> last_transfer_;  ///< It fails if an earlier one did.
  event last_transfer_ended_;               ///< Null once the queue waits for it.
  std::atomic<bool> has_failed_{false};
  std::atomic<queue_position> held_at_{0};  ///< Where the queue last waited for a transfer.

  /// It is empty if any command on the queue may be using the columns. An event would keep the
  /// command's buffers alive.
  std::optional<queue_position> last_use_;
  bool has_unseen_commands_ = false;
  bool has_several_threads_ = false;
  std::thread::id user_;
};

}  // namespace clsoa::detail
