#pragma once

// A forked child inherits the parent's queues and locks, but none of the threads that serve them.

#include <atomic>

namespace clsoa::detail {

/// Call it before making a queue, so that children forked from then on know what they are.
void watch_for_fork();

inline constinit std::atomic<bool> forked{false};

/// True in a process that was forked after clsoa had made a queue. It must wait for nothing.
inline bool is_forked_child() noexcept { return forked.load(std::memory_order_relaxed); }

/// Nor must a process that is exiting on Windows, where its other threads have been ended.
bool has_no_driver_threads() noexcept;

[[noreturn]] void refuse_forked_child();

/// Throws clsoa::error in such a process, where the driver would hang.
inline void require_unforked() {
  if (is_forked_child()) [[unlikely]]
    refuse_forked_child();
}

}  // namespace clsoa::detail
