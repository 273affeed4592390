#include "runtime/thread_pool.hpp"

#include "system/process.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace clsoa::detail {

struct pool_job {
  std::size_t count;
  std::function<void(std::size_t)> task;
  std::atomic<std::size_t> next{0};
  std::atomic<std::size_t> finished{0};

  /// False if every task has begun.
  bool do_one() {
    const std::size_t index = next++;
    if (index >= count) return false;
    task(index);
    ++finished;
    return true;
  }

  void help() {
    while (do_one()) continue;
  }
};

namespace {

class thread_pool {
 public:
  thread_pool() {
    try {
      // These keep up with the link. More would take the cores of the threads that feed it.
      const std::size_t threads = std::min<std::size_t>(usable_cores(), 12);
      for (std::size_t each = 1; each < threads; ++each) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): callers do the work too
    }
  }

  void post(const std::shared_ptr<pool_job>& work) {
    {
      const std::scoped_lock lock(mutex_);
      jobs_.push_back(work);
      ++posted_;
    }
    posted_.notify_all();
  }

  void finish(const std::shared_ptr<pool_job>& work) {
    work->help();
    {
      const std::scoped_lock lock(mutex_);
      std::erase(jobs_, work);
    }
    while (work->finished < work->count) std::this_thread::yield();
  }

 private:
  [[noreturn]] void serve() {
    std::vector<std::shared_ptr<pool_job>> current;
    for (std::uint32_t seen = 0;;) {
      // A transfer posts a job for each piece, sooner than a sleeping thread would wake.
      const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
      while (posted_ == seen && std::chrono::steady_clock::now() < patience)
        std::this_thread::yield();
      posted_.wait(seen);  // Unlike a condition variable, this wakes the threads side by side.
      {
        std::unique_lock lock(mutex_, std::defer_lock);
        while (!lock.try_lock()) std::this_thread::yield();
        seen = posted_;
        current = jobs_;
      }
      for (const std::shared_ptr<pool_job>& each : current) each->help();
    }
  }

  std::mutex mutex_;
  std::vector<std::shared_ptr<pool_job>> jobs_;
  std::atomic<std::uint32_t> posted_{0};
};

thread_pool& pool() {
  static auto& instance = *new thread_pool;  // Its threads are never joined, so exit need not wait.
  return instance;
}

// g++ may misalign AVX values on Windows' stack.
#if defined(__x86_64__) && !defined(_WIN32)
// Stores of half this width fill the store buffer, and take half as long again.
[[gnu::target("avx")]] void stream_with_avx(std::byte* to, const std::byte* from,
                                            std::size_t size) {
  constexpr std::size_t width = sizeof(__m256i);
  std::size_t done = std::min(size, -reinterpret_cast<std::uintptr_t>(to) % width);
  std::memcpy(to, from, done);
  for (; done + width <= size; done += width) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + done),
                        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + done)));
  }
  _mm_sfence();
  std::memcpy(to + done, from + done, size - done);
}
#endif

// The destination is not read again soon, and bypassing the cache saves fetching it first.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t size) {
#if defined(__x86_64__) && !defined(_WIN32)
  if (__builtin_cpu_supports("avx")) return stream_with_avx(to, from, size);
#endif
  std::memcpy(to, from, size);
}

}  // namespace

parallel_job::parallel_job(std::size_t count, std::function<void(std::size_t)> task)
    : running_(std::make_shared<pool_job>(count, std::move(task))) {
  pool().post(running_);
}

parallel_job& parallel_job::operator=(parallel_job&& other) noexcept {
  finish();
  running_ = std::move(other.running_);
  return *this;
}

void parallel_job::finish() noexcept {
  if (running_) pool().finish(std::exchange(running_, nullptr));
}

bool parallel_job::do_one_task() noexcept { return running_ && running_->do_one(); }

bool parallel_job::has_ended() const noexcept {
  return !running_ || running_->finished == running_->count;
}

parallel_job start_copy(std::byte* to, const std::byte* from, std::size_t size, direction way) {
  constexpr std::size_t share = std::size_t{128} << 10;
  if (size <= 2 * share) {
    std::memcpy(to, from, size);
    return {};
  }
  const auto copy_share = [=](std::size_t index) {
    const std::size_t first = index * share;
    const std::size_t part = std::min(share, size - first);
    // A slot is read by the device at once, and that is quicker while it is still in the cache.
    if (way == direction::upload) {
      std::memcpy(to + first, from + first, part);
    } else {
      copy_past_cache(to + first, from + first, part);
    }
  };
  return {(size + share - 1) / share, copy_share};
}

}  // namespace clsoa::detail
