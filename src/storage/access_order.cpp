#include "storage/access_order.hpp"

#include "transfer/async_worker.hpp"

#include <memory>
#include <utility>

namespace clsoa::detail {

void access_order::await_transfers() const {
  if (last_transfer_.valid() && !has_no_driver_threads()) last_transfer_.wait();
}

void access_order::report_failure() {
  command_log& log = owner_.stream().log();
  const std::scoped_lock lock(mutex_);
  // The transfers behind a failed one give up at once, so this does not wait long.
  if (last_transfer_.valid() && (has_failed_ || has_ended(last_transfer_))) {
    last_transfer_ended_ = {};
    try {
      std::exchange(last_transfer_, {}).get();
    } catch (...) {
      has_failed_ = false;
      log.acknowledge();
      throw;
    }
  }
  log.report(log.reported());
}

void access_order::before_commands() {
  const std::scoped_lock lock(mutex_);
  hold_queue();
  last_use_ = {};
  // Two threads may call after_commands in another order than they enqueued.
  const std::thread::id self = std::this_thread::get_id();
  const std::thread::id previous = std::exchange(user_, self);
  if (previous != self && previous != std::thread::id()) has_several_threads_ = true;
}

void access_order::after_commands(const event& last) noexcept {
  const std::optional<queue_position> at = owner_.stream().log().position_of_latest(last.get());
  const std::scoped_lock lock(mutex_);
  last_use_ = at;
}

void access_order::expect_unseen_commands() noexcept {
  const std::scoped_lock lock(mutex_);
  has_unseen_commands_ = true;
}

void access_order::hold_queue() {
  if (!last_transfer_ended_) return;
  held_at_ = owner_.stream().log().now() + 1;
  owner_.stream().wait_for(last_transfer_ended_.get());
  last_transfer_ended_ = {};
}

event access_order::post(const transfer& job, std::size_t known_failures,
                         const std::function<void()>& on_start,
                         std::function<void(cl_int)> on_failure) {
  const command_stream& stream = owner_.stream();
  const std::scoped_lock lock(mutex_);
  const event queue_so_far = stream.barrier();
  stream.flush();  // Another thread is about to wait for its events.
  if (!last_use_ || has_unseen_commands_ || has_several_threads_) {
    last_use_ = stream.log().position_of_latest(queue_so_far.get());
  }
  const event last_use = last_use_ ? stream.log().unfinished_at(*last_use_) : queue_so_far;

  const auto fail = [this, &log = stream.log(), at = stream.log().now(), uploads = job.is_upload(),
                     on_failure = std::move(on_failure)](const std::exception_ptr& cause) {
    on_failure(status_of(cause));
    has_failed_ = true;
    // Kernels that are already queued will read those records.
    if (uploads && held_at_ > at) log.failures().note(at, status_of(cause));
  };
  auto request = std::make_unique<async_request>(
      owner_, job, prerequisites{last_transfer_, queue_so_far, last_use}, known_failures, fail);
  event done = request->done();
  event ended = request->ended();
  async_worker& worker = worker_for(owner_, job.way);
  on_start();
  last_transfer_ = worker.post(std::move(request));
  last_transfer_ended_ = std::move(ended);
  try {
    if (has_unseen_commands_) hold_queue();
  } catch (const error&) {
    last_transfer_.wait();  // It is too late to refuse, and waiting keeps the order as well.
  }
  return done;
}

}  // namespace clsoa::detail
