#pragma once

// Running the user's program on its own device, with its OpenCL calls captured.

#include "capture.hpp"
#include "process.hpp"

#include <string>
#include <vector>

namespace clsoa::profiler {

struct captured_run {
  outcome ending;
  std::vector<capture> files;  ///< One for each process that may have launched a kernel.
};

/// The files lie in `folder`, and are named after their processes' ids.
captured_run run_captured(const std::vector<std::string>& program, const scratch_folder& folder);

/// Moves a capture to `destination`, and gives it an end if its program was stopped before that.
void keep_capture(const capture& file, const std::string& destination);

/// Why a run may have shown no launch although it made some; empty if nothing suggests that.
std::string doubt_about_capturing();

}  // namespace clsoa::profiler
