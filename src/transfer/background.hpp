#pragma once

#include "runtime/runtime.hpp"
#include "transfer/lane.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace clsoa::detail {

/// A thread with a queue of its own, which does transfers in the order they are posted. Pageable
/// memory needs a thread to feed the ring, and a separate queue is what overlaps with kernels.
class background_lane : public service {
 public:
  explicit background_lane(runtime& owner);
  ~background_lane() override;

  /// Blocks while many jobs are waiting. On a driver that is not thread-safe, does the job at once.
  std::shared_future<void> post(std::function<void(lane&)> job);

  void drain() override;
  void trim() override { lane_.trim(); }

 private:
  void serve();

  lane lane_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void(lane&)>> jobs_;  ///< The first one is running.
  bool stopping_ = false;
  std::thread thread_;
};

/// One for each direction, so that they overlap with each other.
background_lane& background(runtime& owner, direction way);

}  // namespace clsoa::detail
