#pragma once

#include "tune/workload.hpp"

#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// The layouts worth timing, simplest first. Those of `ranked` that name the record's fields come
/// before the groupings that follow from which fields each kernel uses.
std::vector<const device_layout*> candidate_layouts(const record_workload& record,
                                                    std::span<const std::string> ranked,
                                                    replay_device& device);

}  // namespace clsoa::profiler
