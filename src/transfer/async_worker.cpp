#include "transfer/async_worker.hpp"

#include "transfer/transfer_pipeline.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace clsoa::detail {
namespace {

// A runtime has one service of each type.
template <direction>
struct one_way_worker final : async_worker {
  using async_worker::async_worker;
};

}  // namespace

void async_worker::posted::end(const std::exception_ptr& failure) {
  std::exchange(request, nullptr)->end(failure);
  failure ? outcome.set_exception(failure) : outcome.set_value();
}

async_worker::async_worker(runtime& owner)
    : staging_(owner, staging_buffers::in_background{}), thread_([this] { serve(); }) {}

async_worker::~async_worker() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::shared_future<void> async_worker::post(std::unique_ptr<async_request> request) {
  posted entry{std::move(request)};
  std::shared_future<void> result = entry.outcome.get_future().share();
  if (staging_.owner().caps().is_simulator) {
    run_alone(entry);
    return result;
  }
  constexpr std::size_t most_waiting = 1024;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() + (is_busy_ ? 1 : 0) < most_waiting; });
  waiting_.push_back(std::move(entry));
  changed_.notify_all();
  return result;
}

void async_worker::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.empty() && !is_busy_; });
}

void async_worker::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return is_stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    lock.unlock();
    posted_list taken;
    // Blocking on one request would hold up those of other containers.
    for (const backoff idle; !take_ready(taken);) idle.pause();
    // Shared memory has no link to keep busy, and the profiler times each transfer by itself.
    const bool is_timed = tracing() != nullptr && tracing()->times_transfers();
    if (!staging_.owner().caps().shared_memory && !is_timed) run_together(taken);
    for (; !taken.empty(); taken.pop_front()) run_alone(taken.front());
    lock.lock();
    is_busy_ = false;
    changed_.notify_all();
  }
}

/// Moves the oldest request that is ready to `taken`, and returns whether there was one.
bool async_worker::take_ready(posted_list& taken) {
  constexpr std::size_t most_taken = 8;   // More would only wait for a slot or a window.
  constexpr std::size_t most_asked = 16;  // Asking takes calls to the driver.
  if (taken.size() == most_taken) return false;
  const std::scoped_lock lock(mutex_);
  const auto end = std::next(waiting_.begin(), std::min(waiting_.size(), most_asked));
  const auto ready = std::find_if(waiting_.begin(), end,
                                  [](const posted& each) { return each.request->is_ready(); });
  if (ready == end) return false;
  taken.splice(taken.end(), waiting_, ready);
  is_busy_ = true;
  changed_.notify_all();
  return true;
}

/// Runs the request in `taken`, and those that become ready meanwhile. After a failure, the
/// unfinished ones are left in `taken`. Running each alone then shows whose failure it was.
void async_worker::run_together(posted_list& taken) try {
  std::optional<transfer_pipeline> pipeline(std::in_place, staging_,
                                            taken.front().request->job().way, queues::two);
  for (bool is_new = true; !taken.empty(); is_new = !taken.empty() && take_ready(taken)) {
    if (is_new) {
      taken.back().request->await_prerequisites();
      pipeline->add(plan_transfer(taken.back().request->job(), staging_, true));
    }
    if (const std::optional<std::size_t> bytes = pipeline->advance()) {
      if (taken.size() == 1) pipeline.reset();  // Whoever waits for this may go on to trim.
      const transfer& job = taken.front().request->job();
      job.meter.add(job.way, *bytes);
      taken.front().end(nullptr);
      taken.pop_front();
    }
  }
} catch (...) {  // NOLINT(bugprone-empty-catch): a failure that lasts will be met again
}

void async_worker::run_alone(posted& each) {
  std::exception_ptr failure;
  try {
    each.request->await_prerequisites();
    perform(each.request->job(), staging_);
    staging_.stream().finish();
  } catch (...) {
    failure = std::current_exception();
  }
  each.end(failure);
}

async_worker& worker_for(runtime& owner, direction way) {
  if (way == direction::upload) return owner.use<one_way_worker<direction::upload>>();
  return owner.use<one_way_worker<direction::download>>();
}

}  // namespace clsoa::detail
