#pragma once

#include "profile/capture_format.hpp"
#include "profile/driver_calls.hpp"

#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// Counts commands and adds up their time on the device, without ever waiting. One thread at a
/// time.
class command_times {
 public:
  /// The commands of one kind whose sizes have the same highest bit. Each class is sampled by
  /// itself, so that a few large commands are not missed among many small ones.
  struct size_class {
    std::uint64_t timed = 0;    ///< The commands for which there is a time, their own or not.
    std::uint64_t untimed = 0;  ///< Those since the latest that was chosen to be timed.
    std::uint64_t nanoseconds = 0;
  };

  struct tally {
    command_total total;  ///< Without the time, which is in `classes`.
    std::map<unsigned, size_class> classes{};

    /// `size` is in work-items or bytes.
    size_class& class_of(std::uint64_t size) {
      return classes[static_cast<unsigned>(std::bit_width(size))];
    }
  };

  explicit command_times(const driver_calls& driver) : driver_(driver) {}

  /// The result lives as long as this object.
  tally& tally_for(command_kind kind, const std::string& name);

  /// How many commands the next one's time is to count for; zero if it need not be timed. An event
  /// costs about as much as a short command, so only some of many short ones get one.
  std::uint64_t next_weight(size_class& of);

  /// Retains the event. Its time also goes to `share`, unless that is null.
  void watch(cl_command_queue queue, cl_event done, std::uint64_t weight, size_class& of,
             std::uint64_t* share);

  /// Takes in the commands that have ended. Drivers may crash if events are released during exit.
  void collect(bool may_release = true);

  [[nodiscard]] std::vector<command_total> totals() const;

 private:
  struct watched_command {
    cl_event done;
    std::uint64_t weight;
    size_class* of;
    std::uint64_t* share;
  };

  const driver_calls& driver_;
  std::map<std::pair<command_kind, std::string>, tally> tallies_;
  std::map<cl_command_queue, std::deque<watched_command>> watched_;
  std::uint64_t draws_ = 0;
  std::uint64_t watches_ = 0;
};

}  // namespace clsoa::detail
