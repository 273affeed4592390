#include "transfer/courier.hpp"

#include "runtime/trace.hpp"
#include "transfer/conveyor.hpp"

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
    busy_ = true;
    errands taken;
    taken.splice(taken.end(), waiting_, waiting_.begin());
    lock.unlock();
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
  conveyor belt(lane_, taken.front().work->job().way);
  belt.load(taken.front().work->job());
  while (!taken.empty()) {
    if (take_if_due(taken)) {
      taken.back().work->await_turn();
      belt.load(taken.back().work->job());
    }
    if (const std::optional<std::size_t> bytes = belt.advance()) {
      taken.front().succeed(*bytes);
      taken.pop_front();
    }
  }
} catch (...) {  // NOLINT(bugprone-empty-catch): a failure that lasts will be met again
}

bool courier::take_if_due(errands& taken) {
  constexpr std::size_t most_taken = 8;  // More would only wait for a slot or a window.
  const std::scoped_lock lock(mutex_);
  if (taken.size() == most_taken || waiting_.empty()) return false;
  const errand& next = *waiting_.front().work;
  if (!suits_conveyor(next) || !next.is_due()) return false;
  taken.splice(taken.end(), waiting_, waiting_.begin());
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
