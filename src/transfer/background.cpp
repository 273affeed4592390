#include "transfer/background.hpp"

#include <utility>

namespace clsoa::detail {
namespace {

// The second copies through its ring while the first waits for a kernel.
constexpr std::size_t lane_count = 2;

template <direction Way>
struct one_way final : background_lanes {
  explicit one_way(runtime& owner) : background_lanes(owner, Way) {}
};

}  // namespace

background_lanes::background_lanes(runtime& owner, direction way) {
  try {
    while (lanes_.size() < lane_count) {
      lane& added = lanes_.emplace_back(owner, way);
      threads_.emplace_back([this, &added] { serve(added); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

background_lanes::~background_lanes() { stop(); }

void background_lanes::stop() noexcept {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& each : threads_) each.join();
}

std::shared_future<void> background_lanes::post(std::function<void(lane&)> job) {
  // The future keeps its task's captures alive, and these hold buffers.
  std::packaged_task<void(lane&)> task(
      [job = std::move(job)](lane& through) mutable { std::exchange(job, nullptr)(through); });
  std::shared_future<void> result = task.get_future().share();
  if (lanes_.front().owner().caps().is_simulator) {
    task(lanes_.front());
    return result;
  }
  constexpr std::size_t most_waiting = 1024;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() + running_ < most_waiting; });
  waiting_.push_back(std::move(task));
  changed_.notify_all();
  return result;
}

void background_lanes::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.empty() && running_ == 0; });
}

void background_lanes::trim() {
  for (lane& each : lanes_) each.trim();
}

void background_lanes::serve(lane& through) {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    std::packaged_task<void(lane&)> task = std::move(waiting_.front());
    waiting_.pop_front();
    ++running_;
    lock.unlock();
    std::exchange(task, {})(through);
    lock.lock();
    --running_;
    changed_.notify_all();
  }
}

background_lanes& background(runtime& owner, direction way) {
  if (way == direction::upload) return owner.use<one_way<direction::upload>>();
  return owner.use<one_way<direction::download>>();
}

}  // namespace clsoa::detail
