#pragma once

#include "coherence/failure_log.hpp"

#include <clsoa/detail/handle.hpp>

#include <array>
#include <atomic>
#include <bitset>
#include <cstddef>
#include <mutex>
#include <optional>

namespace clsoa::detail {

/// The unfinished commands of one queue. A driver may accept a command, fail it later, and still
/// run those behind it; only the command's own event tells. Safe to use from several threads.
class command_log {
 public:
  /// No more commands than this are ever unfinished.
  static constexpr std::size_t capacity = 8192;

  command_log() = default;
  command_log(const command_log&) = delete;
  command_log& operator=(const command_log&) = delete;
  ~command_log();

  /// The driver fails every launch behind a failed one, so a launch that succeeds proves that the
  /// earlier ones did. That saves asking after each, which takes NVIDIA a microsecond.
  void rely_on_later_launches() noexcept { launches_prove_ = true; }
  /// Makes `throttle` block sooner.
  void limit_backlog(queue_position commands) noexcept { backlog_ = commands; }

  [[nodiscard]] queue_position now() const noexcept { return end_; }
  [[nodiscard]] failure_log& failures() noexcept { return failures_; }
  [[nodiscard]] std::size_t reported() const noexcept { return failures_.reported(); }

  /// Blocks if the log is full. It does not allocate.
  void add(cl_event command, bool is_launch = false) noexcept;
  /// Blocks while the backlog is long. Call it before taking locks, so that `add` need not block.
  void throttle() noexcept;

  /// Where this command stands, if it is the latest.
  [[nodiscard]] std::optional<queue_position> position_of_latest(cl_event command) noexcept;
  /// The event of the command at this position, or null if it is known to have ended.
  [[nodiscard]] handle<cl_event> unfinished_at(queue_position at);

  /// Takes note of those commands before `end` that have ended.
  void collect(queue_position end) noexcept;
  /// Blocks until every command before `end` has ended.
  void wait_until(queue_position end) noexcept;

  /// Throws clsoa::error if a failure other than the first `known` has been noted.
  void report(std::size_t known);
  /// The caller is about to throw an error of its own, which will do as the report.
  void acknowledge() noexcept;

 private:
  // These need the lock.
  bool has_ended(queue_position at) noexcept;
  void ask_last_launch(queue_position before) noexcept;
  void drop_ended(queue_position before) noexcept;
  void wait_until(queue_position end, std::unique_lock<std::mutex>& lock) noexcept;

  std::mutex mutex_;
  std::array<cl_event, capacity> ring_{};  ///< An entry is null once its outcome is known.
  std::atomic<queue_position> first_{0};
  std::atomic<queue_position> end_{0};
  queue_position backlog_ = capacity / 2;
  failure_log failures_;

  bool launches_prove_ = false;
  std::bitset<capacity> is_launch_;
  queue_position proven_until_ = 0;
};

/// Positive while the command is pending, negative if it failed or the driver will not say.
cl_int execution_status(cl_event command) noexcept;

}  // namespace clsoa::detail
