#pragma once

#include <clsoa/detail/cl.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace clsoa::detail {

/// A number of commands since their queue was made.
using queue_position = std::uint64_t;

/// Which commands of a queue have failed. A failure spoils all that was enqueued from then until
/// the program was told of it, since any of that may have used its results. Safe to use from
/// several threads.
class failure_log {
 public:
  /// It does not allocate.
  void note(queue_position at, cl_int status) noexcept;
  /// The program is being told of the latest failure, and the queue has reached `end`.
  void mark_reported(queue_position end) noexcept;

  [[nodiscard]] std::size_t noted() const noexcept { return noted_; }
  /// How many failures have been reported. Work that begins now is spoilt only by later ones.
  [[nodiscard]] std::size_t reported() const noexcept { return reported_; }
  /// The status of a failure before `end`, other than the first `known`; or else CL_SUCCESS.
  [[nodiscard]] cl_int status_before(queue_position end, std::size_t known) const noexcept;

 private:
  struct failure {
    queue_position at;
    cl_int status;
  };

  mutable std::mutex mutex_;
  std::vector<failure> failures_;  ///< Those that have been reported.
  /// The earliest failure since the last report. It spoils the later ones, so they need no room.
  std::optional<failure> unreported_;
  queue_position spoilt_until_ = 0;  ///< Where the queue stood at the last report.
  std::atomic<std::size_t> noted_{0};
  std::atomic<std::size_t> reported_{0};
};

}  // namespace clsoa::detail
