#pragma once

#include "capture.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::profiler {

/// An amount of a kernel's work, measured by one launch that was saved.
struct launch_weight {
  double starts = 0;  ///< How often the kernel was launched.
  /// The same work in launches like the saved one, so two of half its size count as one.
  double launches = 0;
  double seconds = 0;  ///< What the work took in the program; zero if it was not timed.

  [[nodiscard]] double seconds_per_launch() const { return seconds / launches; }
};

struct saved_launch {
  const capture* file = nullptr;
  std::size_t index = 0;  ///< Among the file's launches.
  launch_weight weight;
};

/// Its weight is that of the launches that the capture took to be like it.
saved_launch saved_launch_at(const capture& file, std::size_t index);

/// Sorts the launches of one kernel, which must have some, into a few groups that should gain
/// alike. Returns one launch of each group, with the weight of the whole group.
std::vector<saved_launch> launches_to_replay(std::span<const saved_launch> saved);

}  // namespace clsoa::profiler
