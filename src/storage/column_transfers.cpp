// The members of column_store that move records to and from the host.

#include "runtime/user_event.hpp"
#include "schema/text.hpp"
#include "storage/column_store.hpp"
#include "transfer/courier.hpp"
#include "transfer/transfer.hpp"

#include <chrono>
#include <utility>

namespace clsoa::detail {
namespace {

std::size_t perform_named(const transfer& job, lane& through) {
  return in_context(
      [&] {
        return concat(job.is_upload() ? "uploading" : "downloading", " records of ",
                      job.what.type().display_name());
      },
      [&] { return perform(job, through); });
}

std::size_t perform_traced(const column_store& store, const transfer& job, lane& through,
                           transfer_cause cause) {
  tracer* trace = tracing();
  if (trace == nullptr) [[likely]]
    return perform_named(job, through);
  return trace->transfer({&store, job.what.type(), through.stream(), job.way, cause,
                          job.what.columns(), job.ranges, job.host, job.host_first},
                         [&] { return perform_named(job, through); });
}

bool is_ready(const std::shared_future<void>& outcome) {
  return outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

/// It comes after the store's other uses so far. Make it under the store's lock.
class column_store::async_transfer final : public errand {
 public:
  /// `known` failures had been reported when the call began.
  async_transfer(column_store& store, const transfer& job, std::size_t known)
      : store_(store),
        buffers_(job.device),
        what_(job.what),
        range_(job.ranges.front()),
        job_{job.way, buffers_, what_, {&range_, 1}, job.host, job.host_first},
        uses_(uses_of(job.way, job.what)),
        earlier_(store.background_),
        queue_so_far_(store.owner().stream().barrier()),
        last_use_(store.last_use_ && !store.untracked_ ? store.log().event_at(*store.last_use_)
                                                       : queue_so_far_),
        gate_(store.owner().gate()),
        posted_(store.log().now()),
        known_(known),
        done_(store.owner().context()),
        ended_(store.owner().context()) {}

  /// The program's event, which fails if the transfer does.
  [[nodiscard]] const event& done() const noexcept { return done_.get(); }
  /// What becomes of a queue that waits for a failed event is up to the driver, so it gets this.
  [[nodiscard]] const event& ended() const noexcept { return ended_.get(); }

  [[nodiscard]] const event& queue_so_far() const noexcept { return queue_so_far_; }

  [[nodiscard]] const transfer& job() const noexcept override { return job_; }

  [[nodiscard]] bool is_due() const noexcept override {
    return (!earlier_.valid() || is_ready(earlier_)) && !is_pending(proof_of_last_use()) &&
           !is_pending(gate_);
  }

  void await_turn() override {
    if (earlier_.valid()) earlier_.get();
    store_.owner().await_in_background(proof_of_last_use());
    store_.owner().await_in_background(gate_);
    store_.log().collect(posted_);
    check(store_.log().failure_before(posted_, known_),
          "a command before an asynchronous transfer");
  }

  std::size_t run(lane& through) override {
    return perform_traced(store_, job_, through, transfer_cause::async_call);
  }

  void succeeded(std::size_t bytes) noexcept override {
    store_.count_transfer(job_.way, bytes);
    signal(CL_COMPLETE);
  }

  void failed(const std::exception_ptr& cause) noexcept override {
    const cl_int status = status_of(cause);
    store_.lost_->lose(uses_, range_, status);
    store_.lost_->defer(cause);
    // Kernels that are already queued will read those records.
    if (job_.is_upload() && store_.awaited_at_ > posted_) store_.log().fail(posted_, status);
    signal(status);
  }

 private:
  /// The barrier is often reported sooner, but may be behind work on other containers.
  [[nodiscard]] const event& proof_of_last_use() const noexcept {
    return is_pending(queue_so_far_) ? last_use_ : queue_so_far_;
  }

  void signal(cl_int status) noexcept {
    done_.signal(status);
    ended_.signal(CL_COMPLETE);
  }

  column_store& store_;
  columns buffers_;
  selection what_;
  record_range range_;
  transfer job_;
  std::vector<column_use> uses_;
  std::shared_future<void> earlier_;
  event queue_so_far_;
  event last_use_;  ///< Null if it has ended.
  event gate_;
  command_log::position posted_;
  std::size_t known_;
  user_event done_;
  user_event ended_;
};

/// Throws the error of an asynchronous transfer, or of a queued command, that has failed.
void column_store::collect_background() {
  if (background_.valid()) {
    if (is_ready(background_) || lost_->has_deferred()) {
      std::exchange(background_, {}).wait();  // Those behind a failed one give up at once.
      background_ended_ = {};
      if (const std::exception_ptr failure = lost_->take_deferred()) {
        log().acknowledge();
        std::rethrow_exception(failure);
      }
    }
  }
  log().report(log().reported());
}

void column_store::queue_behind_background() {
  if (!background_ended_) return;
  awaited_at_ = log().now() + 1;
  owner_->stream().wait_for(background_ended_.get());
  background_ended_ = {};
}

void column_store::count_transfer(direction way, std::size_t bytes) noexcept {
  meter_.add(way, bytes);
  owner_->meter().add(way, bytes);
}

void column_store::copy(direction way, const selection& what, std::span<const record_range> ranges,
                        std::byte* host, std::size_t host_first, transfer_cause cause) {
  const transfer job{way, device_, what, ranges, host, host_first};
  const std::vector<column_use> uses = uses_of(way, what);
  const std::size_t known = log().reported();
  begin_use(uses);
  lost_->require_intact(uses, job.hull());
  count_transfer(way, perform_traced(*this, job, main_lane(*owner_), cause));
  if (job.is_upload()) return lost_->end(uses, ranges.front());
  in_context([&] { return concat("downloading records of ", device_.type->display_name()); },
             [&] { owner_->stream().confirm(known); });
  lost_->require_intact(uses, job.hull());
}

event column_store::copy_async(direction way, const selection& what, record_range range,
                               std::byte* host) {
  const std::vector<column_use> uses = uses_of(way, what);
  const std::size_t known = log().reported();
  log().throttle();
  const std::scoped_lock lock(mutex_);
  require_unmapped(uses);
  collect_background();
  lost_->begin(uses);
  lost_->require_intact(uses, range);
  auto work = std::make_unique<async_transfer>(
      *this, transfer{way, device_, what, {&range, 1}, host, range.first}, known);
  owner_->stream().flush();  // Another thread is about to wait for its events.

  if (!last_use_) last_use_ = log().find(work->queue_so_far().get());
  event done = work->done();
  event ended = work->ended();
  courier& carrier = courier_for(*owner_, way);
  lost_->end(uses, range);
  background_ = carrier.post(std::move(work));
  background_ended_ = std::move(ended);
  try {
    if (exposed_) queue_behind_background();  // Any later command may be given these buffers.
  } catch (const error&) {
    background_.wait();  // It is too late to refuse, and this keeps the order as well.
  }
  return done;
}

}  // namespace clsoa::detail
