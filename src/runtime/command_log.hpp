#pragma once

#include <clsoa/detail/handle.hpp>

#include <array>
#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace clsoa::detail {

/// The outcome of every command on one queue. A driver may accept a command, fail it later, and
/// still run those behind it; only the command's own event tells.
///
/// A failure taints all that was enqueued from then until it is reported, since any of that may
/// have used its results. Safe to use from several threads.
class command_log {
 public:
  /// A number of commands since the queue was made.
  using position = std::uint64_t;

  /// No more commands than this are ever unfinished.
  static constexpr std::size_t capacity = 8192;

  command_log() = default;
  command_log(const command_log&) = delete;
  command_log& operator=(const command_log&) = delete;
  ~command_log();

  /// The driver fails every launch behind a failed one, so one that succeeds vouches for those
  /// before it. That saves asking after each, which takes NVIDIA a microsecond.
  void rely_on_later_launches() noexcept { launches_vouch_ = true; }

  /// Makes `throttle` block sooner.
  void limit_backlog(position commands) noexcept { backlog_ = commands; }

  [[nodiscard]] position now() const noexcept { return end_; }

  /// Blocks if the log is full. It does not allocate.
  void add(cl_event command, bool is_launch = false) noexcept;
  /// Blocks while the backlog is long. Call it before taking locks, so that `add` need not block.
  void throttle() noexcept {
    if (const position first = first_; end_ - first >= backlog_) wait_until(first + backlog_ / 2);
  }
  /// Counts a command as failed, for a reason that its event does not show.
  void fail(position at, cl_int status) noexcept;

  /// Where a recent command stands, if the log still holds it. Keeping that, rather than the event,
  /// costs no call to the driver.
  [[nodiscard]] std::optional<position> find(cl_event command) const noexcept;
  /// The event of a command that `find` found. Null once it is known to have ended.
  [[nodiscard]] handle<cl_event> event_at(position at) const;

  /// Takes note of those commands before `end` that have ended.
  void collect(position end) noexcept;
  /// Blocks until all of them have.
  void wait_until(position end) noexcept;

  /// How many failures have been reported. Work that begins now is tainted only by later ones.
  [[nodiscard]] std::size_t reported() const noexcept { return reported_; }
  [[nodiscard]] bool has_failures() const noexcept { return noted_ > 0; }
  /// The status of a noted failure before `end`, other than the first `known`; else CL_SUCCESS.
  [[nodiscard]] cl_int failure_before(position end, std::size_t known) const noexcept;

  /// Throws clsoa::error if a failure other than the first `known` has been noted.
  void report(std::size_t known) {
    if (noted_ != known) throw_failure(known);
  }
  /// The caller is about to throw an error of its own, which will do as the report.
  void acknowledge() noexcept;

 private:
  struct failure {
    position at;
    cl_int status;
  };

  [[noreturn]] void throw_failure(std::size_t index);

  // These need the lock.
  bool has_ended(position at) noexcept;
  void ask_voucher(position before) noexcept;
  void drop_ended(position before) noexcept;
  void note(position at, cl_int status) noexcept;
  void mark_reported() noexcept;
  void wait_until(position end, std::unique_lock<std::mutex>& lock) noexcept;

  mutable std::mutex mutex_;
  std::array<cl_event, capacity> ring_{};  ///< Null once the outcome is known.
  std::atomic<position> first_{0};
  std::atomic<position> end_{0};

  position backlog_ = capacity / 2;
  bool launches_vouch_ = false;
  std::bitset<capacity> is_launch_;
  position vouched_until_ = 0;

  std::vector<failure> failures_;  ///< Those that have been reported.
  /// The earliest failure since the last report. It taints the later ones, so they need no room.
  std::optional<failure> unreported_;
  position tainted_until_ = 0;  ///< By the last reported failure.
  std::atomic<std::size_t> noted_{0};
  std::atomic<std::size_t> reported_{0};
};

/// Positive while the command is pending, negative if it failed or the driver will not say.
cl_int execution_status(cl_event command) noexcept;

}  // namespace clsoa::detail
