#pragma once

#include "transfer/async_request.hpp"
#include "transfer/staging_buffers.hpp"

#include <condition_variable>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

namespace clsoa::detail {

/// A thread that does asynchronous transfers as they become ready, the oldest first. Pageable
/// memory needs a thread to copy it, and a queue apart from the program's is what overlaps with
/// kernels.
class async_worker : public service {
 public:
  explicit async_worker(runtime& owner);
  ~async_worker() override;

  /// The future is ready once the request has ended and been destroyed. This blocks while many are
  /// waiting. On a driver that is not thread-safe, it does the transfer at once.
  std::shared_future<void> post(std::unique_ptr<async_request> request);

  void drain() override;
  void trim() override { staging_.trim(); }

 private:
  struct posted {
    std::unique_ptr<async_request> request;
    std::promise<void> outcome{};

    void end(const std::exception_ptr& failure);
  };

  using posted_list = std::list<posted>;  ///< Splicing cannot fail, so no request is ever dropped.

  void serve();
  bool take_ready(posted_list& taken);
  void run_together(posted_list& taken);
  void run_alone(posted& each);

  staging_buffers staging_;
  std::mutex mutex_;
  std::condition_variable changed_;
  posted_list waiting_;
  bool is_busy_ = false;
  bool is_stopping_ = false;
  std::thread thread_;
};

/// Each direction has a worker, so that uploads overlap with downloads.
async_worker& worker_for(runtime& owner, direction way);

}  // namespace clsoa::detail
