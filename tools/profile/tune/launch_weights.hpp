#pragma once

#include "capture.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::profiler {

/// An amount of a kernel's work, counted in launches like one that was saved.
struct launch_weight {
  double launches = 0;  ///< Of the saved one's size.
  /// Smaller launches add only a fraction to `launches`. The rest of each counts here, since
  /// starting a kernel takes as long at any size and under any layout.
  double empty_launches = 0;
  double seconds = 0;  ///< What the work took in the program; zero if it was not timed.
};

struct saved_launch {
  const capture* file = nullptr;
  std::size_t index = 0;  ///< Among the file's launches.
  launch_weight weight;
};

/// Its weight is that of the launches that the capture took to be like it.
saved_launch saved_launch_at(const capture& file, std::size_t index);

/// Chooses a few of one kernel's launches, and gives them the weights of the others too. There
/// must be at least one.
std::vector<saved_launch> launches_to_replay(std::span<const saved_launch> saved);

}  // namespace clsoa::profiler
