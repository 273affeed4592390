// The time from source text to the end of a first launch, when the driver has not seen the text.

#include "harness.hpp"

#include <array>
#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>

using namespace bench;

namespace {

constexpr std::size_t few_lights = 1024;

/// Drivers key their caches on the text, so a number that is new each time makes every build miss.
std::string unseen(std::string_view source) {
  return "constant uint unseen = " + std::to_string(std::random_device()()) + "u;\n" +
         std::string(source);
}

constexpr std::string_view first_plain_source = R"(
  typedef struct { float3 pos, color; float intensity; } Light;
  kernel void dim(global Light* v, float f) { v[get_global_id(0)].intensity *= f + unseen; })";

constexpr std::string_view first_macro_source = R"(
  kernel void dim(SOA_PARAMS(Light, v), float f) {
    SOA_VIEW(Light, v);
    v.intensity[get_global_id(0)] *= f + unseen;
  })";

void build_and_launch_by_hand() {
  const clsoa::queue queue = clsoa::default_queue();
  const cl::Program program(queue.context(), unseen(first_plain_source));
  require_success(program.build());
  cl::Kernel kernel(program, "dim");
  const std::vector<cl_float3> structs(3 * few_lights);
  const cl::Buffer buffer = device_buffer(structs.size() * sizeof(cl_float3), structs.data());
  require_success(kernel.setArg(0, buffer) | kernel.setArg(1, 0.5F));
  require_success(queue.native().enqueueNDRangeKernel(kernel, cl::NullRange, few_lights));
}

void first_launch(benchmark::State& state) {
  const bool is_plain = state.range(0) == 1;
  const auto build_and_launch = [&] {
    clsoa::soa_vector<Light> lights(few_lights, {{}, {}, 1});
    const clsoa::program program = is_plain ? clsoa::build(unseen(first_plain_source))
                                            : clsoa::build<Light>(unseen(first_macro_source));
    program.kernel("dim")(few_lights, lights, 0.5F);
  };
  compare(state,
          {is_plain ? "first launch of a translated kernel" : "first launch of a macro kernel",
           "a plain build and launch", slowdown(is_plain ? 5 : 2)},
          wall_time(build_and_launch), wall_time(build_and_launch_by_hand));
}

/// The library's kernels cannot be made new, so this runs in a process with the driver's cache off.
void first_sort(benchmark::State& state) {
  const std::string power = std::to_string(state.range(0));
  const auto in_new_process = [&] {
    const std::string command =
        "CUDA_CACHE_DISABLE=1 POCL_KERNEL_CACHE=0 '" CLSOA_FIRST_SORT "' " + power;
    const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "r"), pclose);
    std::array<char, 32> printed{};
    if (!output || std::fgets(printed.data(), printed.size(), output.get()) == nullptr) {
      throw std::runtime_error("this failed: " + command);
    }
    return std::stod(printed.data());
  };
  compare(state, {"the first sort, 2^" + power, "a budget", slowdown(1)}, in_new_process,
          [] { return 0.5; });
}

}  // namespace

CLSOA_BENCHMARK(first_sort, 3)->Arg(10)->Arg(16);
CLSOA_BENCHMARK(first_launch, 5)->Arg(0)->Arg(1);
