#pragma once

#include "profile/chrome_trace.hpp"
#include "runtime/trace.hpp"

#include <clsoa/profile.hpp>

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// Enqueues kernels so that the device times them, and adds up the results without ever waiting.
/// One thread at a time.
class kernel_totals {
 public:
  using observer = std::function<void(const chrome_trace::slice&)>;

  explicit kernel_totals(observer on_timed) : on_timed_(std::move(on_timed)) {}

  event launch(const traced_launch& what);

  [[nodiscard]] std::vector<event> unfinished() const;
  /// Takes in the launches that have ended.
  void collect();
  void add_to(profile_report& report) const;

 private:
  struct kernel_state {
    kernel_profile total;
    std::uint64_t warp = 0;
    std::uint64_t narrow_launches = 0;  ///< With work-groups smaller than a warp.
    std::uint64_t narrow_size = 0;
    bool driver_chose = false;
  };

  struct timed_launch {
    event done;
    kernel_state* kernel;
    chrome_trace::time enqueued;
    std::uint64_t bytes;
  };

  struct queue_state {
    handle<cl_command_queue> held;  ///< So that no other queue gets its address.
    std::string track;
    std::optional<command_stream> timed_twin;  ///< If the queue itself keeps no times.
    std::optional<std::chrono::nanoseconds> clock_offset;
    std::deque<timed_launch> pending;
  };

  queue_state& state_of(const command_stream& stream);
  void collect(queue_state& queue);
  static void check_group_size(const traced_launch& what, kernel_state& kernel);

  observer on_timed_;
  std::map<std::pair<bool, std::string>, kernel_state> kernels_;
  std::map<cl_command_queue, queue_state> queues_;
  std::size_t queues_seen_ = 0;
  std::set<std::string> devices_;
};

}  // namespace clsoa::detail
