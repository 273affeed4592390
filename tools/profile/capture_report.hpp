#pragma once

#include "capture.hpp"
#include "options.hpp"
#include "report.hpp"

#include <span>

namespace clsoa::profiler {

/// All that the captures of one run show. Without Oclgrind that is only launches and times.
report report_on(std::span<const capture> files, const options& chosen, bool has_oclgrind);

}  // namespace clsoa::profiler
