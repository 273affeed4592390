#include "runtime/process_exit.hpp"

#include "runtime/fork.hpp"
#include "system/process.hpp"

#include <atomic>
#include <cstdlib>

namespace clsoa::detail {
namespace {

std::atomic<bool> exiting{false};
std::atomic<void (*)() noexcept> drain_hook{nullptr};
std::atomic<void (*)() noexcept> report_hook{nullptr};

void begin_exit() noexcept {
  const auto drain = drain_hook.exchange(nullptr);
  if (drain != nullptr && !has_no_driver_threads()) {
    drain();
    if (const auto report = report_hook.load()) report();
  }
  exiting = true;
}

// A thread's own objects are destroyed before any static one, which atexit cannot promise.
struct main_thread_watch {
  ~main_thread_watch() {
    if (is_main_thread()) begin_exit();
  }
};

[[maybe_unused]] const bool watching = [] {
  thread_local const main_thread_watch watch;
  return true;
}();

}  // namespace

bool process_is_exiting() noexcept {
  return exiting.load(std::memory_order_relaxed) || has_no_driver_threads();
}

void before_exit(void (*drain)() noexcept) {
  // This covers exit() called from another thread, and Windows.
  if (drain_hook.exchange(drain) == nullptr) (void)std::atexit(begin_exit);
}

void after_draining(void (*report)() noexcept) { report_hook = report; }

}  // namespace clsoa::detail
