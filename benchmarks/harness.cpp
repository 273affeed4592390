#include "harness.hpp"

#include <algorithm>
#include <exception>
#include <iomanip>
#include <iostream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

struct result {
  row label;
  double ours;
  double baseline;
};

std::vector<result> results;

double median(std::vector<double> samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

std::string number(double value) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(value < 10 ? 2 : value < 100 ? 1 : 0) << value;
  return text.str();
}

std::string duration(double time) {
  return time < 1e-3 ? number(time * 1e6) + " us"
         : time < 1  ? number(time * 1e3) + " ms"
                     : number(time) + " s";
}

std::string verdict(const result& each) {
  const target& goal = each.label.goal;
  const bool applies =
      goal.where == devices::all || goal.where == (on_gpu() ? devices::gpu : devices::cpu);
  if (goal.measure == target::kind::none || !applies) return "";
  const bool is_speedup = goal.measure == target::kind::speedup;
  const bool met = is_speedup ? each.baseline >= goal.ratio * each.ours
                              : each.ours <= goal.ratio * each.baseline + goal.allowance;
  return (is_speedup ? "at least " : "at most ") + number(goal.ratio) +
         (goal.allowance > 0 ? " + " + duration(goal.allowance) : "") +
         (met ? ": met" : ": MISSED");
}

void print_table() {
  if (results.empty()) return;
  std::vector<std::vector<std::string>> cells{
      {"what", "clsoa", "baseline", "its time", "ratio", "target"}};
  for (const result& each : results) {
    const bool as_time = each.label.goal.measure == target::kind::slowdown;
    cells.push_back({each.label.what, duration(each.ours), each.label.baseline,
                     duration(each.baseline),
                     as_time ? number(each.ours / each.baseline) + "x time"
                             : number(each.baseline / each.ours) + "x speed",
                     verdict(each)});
  }
  std::vector<std::size_t> widths(cells[0].size());
  for (const auto& line : cells) {
    for (std::size_t k = 0; k < widths.size(); ++k) widths[k] = std::max(widths[k], line[k].size());
  }
  auto& rule = *cells.emplace(cells.begin() + 1);
  for (const std::size_t width : widths) rule.emplace_back(width, '-');

  std::cout << "\nDevice: " << clsoa::default_queue().device_name() << "\n\n" << std::left;
  for (const auto& line : cells) {
    for (std::size_t k = 0; k < widths.size(); ++k) {
      std::cout << "| " << std::setw(static_cast<int>(widths[k])) << line[k] << ' ';
    }
    std::cout << "|\n";
  }
}

/// Shows each pair of times at once, so that a run that is cut short still gives figures.
class progress_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      std::cerr << "ran " << run.benchmark_name();
      for (const auto& [name, time] : run.counters)
        std::cerr << ", " << name << ' ' << duration(time);
      std::cerr << '\n';
    }
  }
};

}  // namespace

void compare(benchmark::State& state, const row& label, const contender& ours,
             const contender& baseline) {
  ours();
  baseline();
  std::vector<double> our_times;
  std::vector<double> baseline_times;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(our_times.emplace_back(ours()));
    baseline_times.push_back(baseline());
  }
  results.push_back({label, median(our_times), median(baseline_times)});
  state.counters["median"] = results.back().ours;
  state.counters["baseline_median"] = results.back().baseline;
}

contender wall_time(std::function<void()> work) {
  return [work = std::move(work)] {
    clsoa::default_queue().finish();
    return seconds([&] {
      work();
      clsoa::default_queue().finish();
    });
  };
}

bool on_gpu() {
  return (clsoa::default_queue().device().getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
}

std::size_t record_count() { return std::size_t{1} << (on_gpu() ? 24 : 23); }

std::vector<Light> random_lights(std::size_t count) {
  std::minstd_rand random(1);
  const auto next = [&] { return static_cast<float>(random() % 0xFFFFFF + 1) * 0x1p-24F; };
  std::vector<Light> lights(count);
  for (Light& each : lights) each = {{next(), next(), next()}, {next(), next(), next()}, next()};
  return lights;
}

cl::Buffer device_buffer(std::size_t bytes, const void* data) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_READ_WRITE}, bytes,
                    nullptr, &status);
  require_success(status);
  if (data != nullptr) {
    require_success(
        clsoa::default_queue().native().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, data));
  }
  return buffer;
}

void require_success(cl_int status) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("a baseline failed with status " + std::to_string(status));
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    bench::progress_reporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    bench::print_table();
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
