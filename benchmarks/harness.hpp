#pragma once

// Every benchmark times clsoa and a baseline by turns, and adds one row to the closing table.

#include <clsoa/clsoa.hpp>

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

struct Light {
  clsoa::float3 pos, color;
  float intensity;
};

namespace bench {

/// Returns the seconds that one run took.
using contender = std::function<double()>;

enum class devices { gpu, cpu, all, none };

/// What a row should show.
struct target {
  enum class kind { none, speedup, slowdown } measure = kind::none;
  double ratio = 0;
  double allowance = 0;  ///< Seconds that clsoa may take on top of a slowdown.
  devices where = devices::gpu;
};

/// The baseline's time over ours is at least `ratio`.
inline target speedup(double ratio, devices where = devices::gpu) {
  return {target::kind::speedup, ratio, 0, where};
}

/// Our time is at most `ratio` times the baseline's, plus `allowance` seconds.
inline target slowdown(double ratio, devices where = devices::gpu, double allowance = 0) {
  return {target::kind::slowdown, ratio, allowance, where};
}

struct row {
  std::string what;
  std::string baseline;
  target goal{};
};

/// Runs each contender once to warm up, then once an iteration, and reports the medians.
void compare(benchmark::State& state, const row& label, const contender& ours,
             const contender& baseline);

/// Host time for `work` and for everything it enqueues on the default queue.
contender wall_time(std::function<void()> work);

/// Host time alone.
template <class Work>
double seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool on_gpu();

/// 2^24 on a GPU, 2^23 elsewhere.
std::size_t record_count();

/// Seeded, with every field in (0, 1).
std::vector<Light> random_lights(std::size_t count);

/// A buffer in the default queue's context, holding `data` if that is given.
cl::Buffer device_buffer(std::size_t bytes, const void* data = nullptr);

/// Throws if an OpenCL call of a baseline failed, which would otherwise make it look fast.
void require_success(cl_int status);

}  // namespace bench

/// Registers a benchmark function for `rounds` timed runs of each contender.
#define CLSOA_BENCHMARK(function, rounds) BENCHMARK(function)->Iterations(rounds)->UseManualTime()
