#pragma once

#include "runtime/user_event.hpp"
#include "transfer/transfer.hpp"

#include <cstddef>
#include <exception>
#include <functional>
#include <future>

namespace clsoa::detail {

/// What must end before an asynchronous transfer may begin.
struct prerequisites {
  std::shared_future<void> earlier_transfer;  ///< The last one on the same columns, if any.
  event queue_so_far;  ///< A barrier behind every command on the program's queue.
  event last_use;      ///< The last of those commands that uses the columns.
};

/// A transfer that another thread does. It keeps copies of all that the transfer refers to, but for
/// the host's records and the meter.
class async_request {
 public:
  /// `job` has one range. `on_failure` is called before any event or future shows the failure.
  async_request(runtime& owner, const transfer& job, prerequisites after,
                std::size_t known_failures,
                std::function<void(const std::exception_ptr&)> on_failure);
  async_request(const async_request&) = delete;
  async_request& operator=(const async_request&) = delete;

  [[nodiscard]] const transfer& job() const noexcept { return job_; }
  /// The program's event, which fails if the transfer does.
  [[nodiscard]] const event& done() const noexcept { return done_.get(); }
  /// What becomes of a queue that waits for a failed event is up to the driver, so queues wait for
  /// this event, which always completes.
  [[nodiscard]] const event& ended() const noexcept { return ended_.get(); }

  /// Whether `await_prerequisites` would not block.
  [[nodiscard]] bool is_ready() const noexcept;
  /// Throws if the work that comes first has failed. It may be called again.
  void await_prerequisites() const;
  /// Sets the events. `failure` is null if the transfer succeeded.
  void end(const std::exception_ptr& failure) noexcept;

 private:
  [[nodiscard]] const event& proof_of_last_use() const noexcept;

  runtime& owner_;
  device_columns device_;
  selection what_;
  record_range range_;
  transfer job_;
  prerequisites after_;
  event awaited_by_queue_;
  queue_position posted_at_;
  std::size_t known_failures_;
  std::function<void(const std::exception_ptr&)> on_failure_;
  user_event done_;
  user_event ended_;
};

/// Whether `get` would not block.
bool has_ended(const std::shared_future<void>& outcome);

}  // namespace clsoa::detail
