#pragma once

#include "runtime/runtime.hpp"
#include "transfer/lane.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace clsoa::detail {

/// Threads with queues of their own, which begin transfers in the order they are posted. Pageable
/// memory needs a thread to feed the ring, and a separate queue is what overlaps with kernels.
/// While one transfer waits for a kernel, the next keeps the link busy.
class background_lanes : public service {
 public:
  background_lanes(runtime& owner, direction way);
  ~background_lanes() override;

  /// Blocks while many jobs are waiting. On a driver that is not thread-safe, does the job at once.
  std::shared_future<void> post(std::function<void(lane&)> job);

  void drain() override;
  void trim() override;

 private:
  void serve(lane& through);
  void stop() noexcept;

  std::deque<lane> lanes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void(lane&)>> waiting_;
  std::size_t running_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

/// One for each direction, so that they overlap with each other.
background_lanes& background(runtime& owner, direction way);

}  // namespace clsoa::detail
