#pragma once

#include "runtime/transfer_meter.hpp"

#include <cstddef>
#include <functional>
#include <memory>

namespace clsoa::detail {

struct pool_job;

/// Calls `task(0)` to `task(count - 1)` on up to 11 other threads, while this one goes on.
/// Tasks must not throw. Jobs may be started from several threads, and are served in order.
class parallel_job {
 public:
  parallel_job() = default;
  parallel_job(std::size_t count, std::function<void(std::size_t)> task);
  parallel_job(parallel_job&&) noexcept = default;
  parallel_job& operator=(parallel_job&& other) noexcept;
  ~parallel_job() { finish(); }

  /// Helps with the tasks, and returns when all have.
  void finish() noexcept;
  /// Helps a little. Returns false if every task has begun.
  bool do_one_task() noexcept;
  [[nodiscard]] bool has_ended() const noexcept;

 private:
  std::shared_ptr<pool_job> running_;
};

/// memcpy to or from a pinned slot. A small one is done at once.
[[nodiscard]] parallel_job start_copy(std::byte* to, const std::byte* from, std::size_t size,
                                      direction way);

}  // namespace clsoa::detail
