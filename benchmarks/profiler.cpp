// What clsoa-profile adds to a program's run, from its start to the end of the report.

#include "harness.hpp"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include <unistd.h>

using namespace bench;

namespace {

contender running(const std::string& command) {
  return [command] {
    return seconds([&] {
      if (std::system((command + " >/dev/null").c_str()) != 0)
        throw std::runtime_error("this failed: " + command);
    });
  };
}

void against_bare_run(benchmark::State& state, const std::string& what, const std::string& job) {
  const std::string program = "'" CLSOA_WORKLOADS "' layout columns " + job;
  compare(state, {"clsoa-profile: " + what, "the program alone", slowdown(1, devices::all, 10)},
          running("'" CLSOA_PROFILE_TOOL "' " + program), running(program));
}

void profile_large_launch(benchmark::State& state) {
  against_bare_run(state, "a gather over 2^24 records", "gather 16777216 1");
}

void profile_many_launches(benchmark::State& state) {
  against_bare_run(state, "10,000 launches", "one_field 65536 10000");
}

/// The allowance is for saving the sampled launches.
void capture_many_launches(benchmark::State& state) {
  const std::string program = "'" CLSOA_WORKLOADS "' layout columns one_field 65536 100000";
  const std::string file =
      std::filesystem::temp_directory_path() / ("clsoa-bench-" + std::to_string(getpid()));
  compare(state,
          {"clsoa-profile --capture: 100,000 launches", "the program alone",
           slowdown(1.2, devices::all, 0.05)},
          running("'" CLSOA_PROFILE_TOOL "' --capture '" + file + "' " + program),
          running(program));
  std::filesystem::remove(file);
}

void tune_large_launch(benchmark::State& state) {
  const std::string program = "'" CLSOA_WORKLOADS "' layout columns gather 16777216 1";
  compare(state,
          {"clsoa-profile --tune: a gather over 2^24 records", "the program alone",
           slowdown(1, devices::all, 60)},
          running("'" CLSOA_PROFILE_TOOL "' --tune " + program), running(program));
}

}  // namespace

CLSOA_BENCHMARK(profile_large_launch, 1);
CLSOA_BENCHMARK(profile_many_launches, 1);
CLSOA_BENCHMARK(capture_many_launches, 1);
CLSOA_BENCHMARK(tune_large_launch, 1);
