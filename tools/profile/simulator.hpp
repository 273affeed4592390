#pragma once

// The two ways of getting addresses out of Oclgrind.

#include "capture.hpp"
#include "observation.hpp"
#include "options.hpp"
#include "process.hpp"

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace clsoa::profiler {

/// A sampled launch, or the failure to sample it.
struct sample {
  const captured_program& program;
  std::string device;
  std::uint64_t ordinal;
  represented_work work;
  double seconds;    ///< What that work took on the device; zero if it was not timed.
  observation seen;  ///< After a failure, only its kernel is known.
  std::string failure;
};

using sample_sink = std::function<void(const sample&)>;

/// How a run of the program went.
struct program_run {
  outcome ending;
  bool is_cut_short = false;  ///< The record of its launches may lack some.
};

/// What is missing and how to get it; nothing if accesses can be analysed.
std::optional<std::string> missing_oclgrind();

/// With a deadline, the kernels that ran longest go first, and none is begun after it.
void replay(const capture& file, const options& chosen, const sample_sink& sink,
            std::optional<std::chrono::steady_clock::time_point> deadline);

/// Runs the program on Oclgrind as its device.
program_run simulate(const options& chosen, const sample_sink& sink);

}  // namespace clsoa::profiler
