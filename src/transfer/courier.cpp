#include "transfer/courier.hpp"

#include "runtime/backoff.hpp"
#include "runtime/trace.hpp"
#include "transfer/conveyor.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace clsoa::detail {
namespace {

// A runtime has one service of each type.
template <direction>
struct one_way final : courier {
  using courier::courier;
};

}  // namespace

void courier::posted::succeed(std::size_t bytes) {
  std::exchange(work, nullptr)->succeeded(bytes);
  outcome.set_value();
}

void courier::posted::fail(const std::exception_ptr& cause) {
  std::exchange(work, nullptr)->failed(cause);
  outcome.set_exception(cause);
}

courier::courier(runtime& owner) : lane_(owner, lane::own_queues{}), thread_([this] { serve(); }) {}

courier::~courier() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::shared_future<void> courier::post(std::unique_ptr<errand> work) {
  posted entry{std::move(work)};
  std::shared_future<void> result = entry.outcome.get_future().share();
  if (lane_.owner().caps().is_simulator) {
    run_alone(entry);
    return result;
  }
  constexpr std::size_t most_waiting = 1024;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() + (busy_ ? 1 : 0) < most_waiting; });
  waiting_.push_back(std::move(entry));
  changed_.notify_all();
  return result;
}

void courier::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.empty() && !busy_; });
}

void courier::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    lock.unlock();
    errands taken;
    // Blocking on one errand would hold up those of other containers.
    for (const backoff idle; !take_due(taken);) idle.pause();
    if (suits_conveyor(*taken.front().work)) convey(taken);
    for (; !taken.empty(); taken.pop_front()) run_alone(taken.front());
    lock.lock();
    busy_ = false;
    changed_.notify_all();
  }
}

// The profiler times each transfer by itself.
bool courier::suits_conveyor(const errand& work) const {
  return tracing() == nullptr &&
         gains_from_pinning(lane_.owner(), work.job().what, work.job().hull().count);
}

/// Carries the errand in `taken`, and those that fall due meanwhile. After a failure, the ones that
/// have not arrived are left there. Running each alone then shows whose failure it was, and finds
/// another path if the device is full.
void courier::convey(errands& taken) try {
  taken.front().work->await_turn();
  std::optional<conveyor> belt(std::in_place, lane_, taken.front().work->job().way);
  belt->load(taken.front().work->job());
  while (!taken.empty()) {
    if (take_due(taken)) {
      taken.back().work->await_turn();
      belt->load(taken.back().work->job());
    }
    if (const std::optional<std::size_t> bytes = belt->advance()) {
      if (taken.size() == 1) belt.reset();  // Whoever waits for this may go on to trim the lane.
      taken.front().succeed(*bytes);
      taken.pop_front();
    }
  }
} catch (...) {  // NOLINT(bugprone-empty-catch): a failure that lasts will be met again
}

/// Adds the oldest errand that is due, if it can travel with those in `taken`.
bool courier::take_due(errands& taken) {
  constexpr std::size_t most_taken = 8;   // More would only wait for a slot or a window.
  constexpr std::size_t most_asked = 16;  // Asking takes calls to the driver.
  if (taken.size() == most_taken) return false;
  const std::scoped_lock lock(mutex_);
  const auto end = std::next(waiting_.begin(), std::min(waiting_.size(), most_asked));
  const auto due =
      std::find_if(waiting_.begin(), end, [](const posted& each) { return each.work->is_due(); });
  if (due == end || (!taken.empty() && !suits_conveyor(*due->work))) return false;
  taken.splice(taken.end(), waiting_, due);
  busy_ = true;
  changed_.notify_all();
  return true;
}

void courier::run_alone(posted& each) {
  std::size_t bytes = 0;
  try {
    each.work->await_turn();
    bytes = each.work->run(lane_);
    lane_.stream().finish();
  } catch (...) {
    return each.fail(std::current_exception());
  }
  each.succeed(bytes);
}

courier& courier_for(runtime& owner, direction way) {
  if (way == direction::upload) return owner.use<one_way<direction::upload>>();
  return owner.use<one_way<direction::download>>();
}

}  // namespace clsoa::detail
