#pragma once

#include "capture.hpp"
#include "options.hpp"
#include "report.hpp"

#include <span>

namespace clsoa::profiler {

/// Has clsoa-tune time the captured launches, under the layouts that the report's advice ranks best
/// among others, and adds the results to the report.
void add_tuning(report& all, std::span<const capture> files, const options& chosen);

}  // namespace clsoa::profiler
