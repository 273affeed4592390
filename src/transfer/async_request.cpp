#include "transfer/async_request.hpp"

#include <chrono>
#include <utility>

namespace clsoa::detail {

bool has_ended(const std::shared_future<void>& outcome) {
  return outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

async_request::async_request(runtime& owner, const transfer& job, prerequisites after,
                             std::size_t known_failures,
                             std::function<void(const std::exception_ptr&)> on_failure)
    : owner_(owner),
      device_(job.device),
      what_(job.what),
      range_(job.ranges.front()),
      job_{job.way, device_, what_, {&range_, 1}, job.host, job.host_first, job.meter, job.cause},
      after_(std::move(after)),
      awaited_by_queue_(owner.last_awaited()),
      posted_at_(owner.stream().log().now()),
      known_failures_(known_failures),
      on_failure_(std::move(on_failure)),
      done_(owner.context()),
      ended_(owner.context()) {}

/// The barrier is often reported sooner, but may be behind work on other containers.
const event& async_request::proof_of_last_use() const noexcept {
  return is_pending(after_.queue_so_far) ? after_.last_use : after_.queue_so_far;
}

bool async_request::is_ready() const noexcept {
  return (!after_.earlier_transfer.valid() || has_ended(after_.earlier_transfer)) &&
         !is_pending(proof_of_last_use()) && !is_pending(awaited_by_queue_);
}

void async_request::await_prerequisites() const {
  if (after_.earlier_transfer.valid()) after_.earlier_transfer.get();
  owner_.await_in_background(proof_of_last_use());
  owner_.await_in_background(awaited_by_queue_);
  command_log& log = owner_.stream().log();
  log.collect(posted_at_);
  check(log.failures().status_before(posted_at_, known_failures_),
        "a command before an asynchronous transfer");
}

void async_request::end(const std::exception_ptr& failure) noexcept {
  if (failure) on_failure_(failure);
  done_.signal(failure ? status_of(failure) : CL_COMPLETE);
  ended_.signal(CL_COMPLETE);
}

}  // namespace clsoa::detail
