#pragma once

#include "tune/workload.hpp"
#include "tuning.hpp"

#include <span>
#include <string>

namespace clsoa::profiler {

/// Times the record's launches under its candidate layouts, for about `seconds`, and picks the
/// best.
record_tuning tune_record(const record_workload& record, std::span<const std::string> ranked,
                          replay_device& device, double seconds);

}  // namespace clsoa::profiler
