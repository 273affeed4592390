// What clsoa-profile adds to a program's run, from its start to the end of the report.

#include "harness.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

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

}  // namespace

CLSOA_BENCHMARK(profile_large_launch, 1);
CLSOA_BENCHMARK(profile_many_launches, 1);
