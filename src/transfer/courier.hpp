#pragma once

#include "runtime/runtime.hpp"
#include "transfer/lane.hpp"
#include "transfer/transfer.hpp"

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

namespace clsoa::detail {

/// A transfer that another thread does. It ends with one call of `succeeded` or `failed`.
class errand {
 public:
  errand() = default;
  errand(const errand&) = delete;
  errand& operator=(const errand&) = delete;
  virtual ~errand() = default;

  [[nodiscard]] virtual const transfer& job() const noexcept = 0;
  /// Whether `await_turn` would not block.
  [[nodiscard]] virtual bool is_due() const noexcept = 0;
  /// Waits for the work that must come first, and throws if that failed. It may be called again.
  virtual void await_turn() = 0;
  /// Does the job by itself, as `perform` does.
  virtual std::size_t run(lane& through) = 0;
  virtual void succeeded(std::size_t bytes) noexcept = 0;
  virtual void failed(const std::exception_ptr& cause) noexcept = 0;
};

/// A thread that begins errands as they fall due, the oldest first. Pageable memory needs a thread
/// to feed the ring, and a lane with its own queues is what overlaps with kernels.
class courier : public service {
 public:
  explicit courier(runtime& owner);
  ~courier() override;

  /// The future is ready once the errand has ended and been destroyed. Blocks while many are
  /// waiting. On a driver that is not thread-safe, does the errand at once.
  std::shared_future<void> post(std::unique_ptr<errand> work);

  void drain() override;
  void trim() override { lane_.trim(); }

 private:
  struct posted {
    std::unique_ptr<errand> work;
    std::promise<void> outcome{};

    void succeed(std::size_t bytes);
    void fail(const std::exception_ptr& cause);
  };

  using errands = std::list<posted>;  ///< Splicing cannot fail, so no errand is ever dropped.

  void serve();
  void convey(errands& taken);
  bool take_due(errands& taken);
  void run_alone(posted& each);
  [[nodiscard]] bool suits_conveyor(const errand& work) const;

  lane lane_;
  std::mutex mutex_;
  std::condition_variable changed_;
  errands waiting_;
  bool busy_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

/// One for each direction, so that they overlap with each other.
courier& courier_for(runtime& owner, direction way);

}  // namespace clsoa::detail
