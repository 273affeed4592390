#include "transfer/background.hpp"

#include <utility>

namespace clsoa::detail {
namespace {

template <direction>
struct one_way final : background_lane {
  using background_lane::background_lane;
};

}  // namespace

background_lane::background_lane(runtime& owner)
    : lane_(owner, command_stream(owner.context(), owner.device())), thread_([this] { serve(); }) {}

background_lane::~background_lane() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

std::shared_future<void> background_lane::post(std::function<void(lane&)> job) {
  // The future keeps its task's captures alive, and these hold buffers.
  std::packaged_task<void(lane&)> task(
      [job = std::move(job)](lane& through) mutable { std::exchange(job, nullptr)(through); });
  std::shared_future<void> result = task.get_future().share();
  if (lane_.owner().caps().is_simulator) {
    task(lane_);
    return result;
  }
  constexpr std::size_t most_waiting = 1024;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return jobs_.size() < most_waiting; });
  jobs_.push_back(std::move(task));
  changed_.notify_all();
  return result;
}

void background_lane::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return jobs_.empty(); });
}

void background_lane::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    std::packaged_task<void(lane&)>& task = jobs_.front();
    lock.unlock();
    task(lane_);
    lock.lock();
    jobs_.pop_front();
    changed_.notify_all();
  }
}

background_lane& background(runtime& owner, direction way) {
  if (way == direction::upload) return owner.use<one_way<direction::upload>>();
  return owner.use<one_way<direction::download>>();
}

}  // namespace clsoa::detail
