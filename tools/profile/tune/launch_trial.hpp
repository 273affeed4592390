#pragma once

#include "tune/written_launch.hpp"

#include <set>
#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// How one launch did under one layout.
struct trial_result {
  double seconds = 0;
  double noise = 0;
  std::string refusal{};  ///< Why the layout cannot be used, if it cannot.
  /// Why a plain kernel cannot have the layout. Its time is then that under "declared".
  std::string obstacle{};
  double conversions = 0;  ///< What converting the records there and back adds in that case.
};

/// Runs the launch with the records of `type` in each of `layouts`, of which the first is null and
/// stands for the layout that ran. It checks each output against that of the first, and then times
/// them by turns, for about `seconds`. Throws clsoa::error if the first does not run.
std::vector<trial_result> try_layouts(const written_launch& launch, const schema& type,
                                      std::span<const device_layout* const> layouts,
                                      replay_device& device, double seconds,
                                      std::set<std::string>& notes);

}  // namespace clsoa::profiler
