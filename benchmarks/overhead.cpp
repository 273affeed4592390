// What clsoa costs on the host: in a launch, in loops, and in the compiler.

#include "harness.hpp"

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

using namespace bench;

namespace {

constexpr std::size_t host_records = std::size_t{1} << 24;

/// The host's time for one call of `work`, which enqueues a kernel.
template <class Work>
contender each_of_many(Work work) {
  return [work] {
    constexpr int launches = 256;
    clsoa::default_queue().native().finish();
    return seconds([&] {
             for (int k = 0; k < launches; ++k) work();
           }) /
           launches;
  };
}

void launch(benchmark::State& state) {
  const clsoa::kernel dim = clsoa::build<Light>(R"(
    kernel void dim(SOA_PARAMS(Light, v), float f) { SOA_VIEW(Light, v); v.intensity[0] *= f; })")
                                .kernel("dim");
  clsoa::soa_vector<Light> lights(100000);
  lights[0].intensity = 1;  // This arms the check for kept references.
  dim(1, lights, -1.F);
  const bool exposed = state.range(1) == 1;
  if (exposed) (void)lights.buffer(&Light::intensity);

  const cl::CommandQueue queue = clsoa::default_queue().native();
  const cl::Kernel raw = dim.native();
  const std::array columns{device_buffer(lights.size() * sizeof(cl_float3)),
                           device_buffer(lights.size() * sizeof(cl_float3)),
                           device_buffer(lights.size() * sizeof(float))};
  const bool with_event = state.range(0) == 1;
  const auto by_hand = [&] {
    const cl_ulong size = lights.size();
    const float factor = -1;
    const std::size_t one = 1;
    cl_event done = nullptr;
    cl_int status = clSetKernelArg(raw(), 0, sizeof(size), &size);
    for (cl_uint k = 0; k < 3; ++k)
      status |= clSetKernelArg(raw(), k + 1, sizeof(cl_mem), &columns[k]());
    status |= clSetKernelArg(raw(), 4, sizeof(factor), &factor);
    status |= clEnqueueNDRangeKernel(queue(), raw(), 1, nullptr, &one, nullptr, 0, nullptr,
                                     with_event ? &done : nullptr);
    require_success(with_event ? status | clReleaseEvent(done) : status);
  };
  compare(
      state,
      {exposed ? "launch with nothing to upload, after buffer()" : "launch with nothing to upload",
       with_event ? "the raw calls" : "the raw calls, asking for no event",
       slowdown(1, with_event ? devices::gpu : devices::none, 2e-6)},
      each_of_many([&] { dim(1, lights, -1.F); }), each_of_many(by_hand));
}

void plain_launch(benchmark::State& state) {
  clsoa::kernel dim = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } Light;
    kernel void dim(global Light* v, float f) { v[get_global_id(0)].intensity *= f; })")
                          .kernel("dim");
  clsoa::soa_vector<Light> lights(100000);
  lights[0].intensity = 1;
  dim.set_arg(0, lights);
  dim.set_arg(1, -1.F);

  const cl::CommandQueue queue = clsoa::default_queue().native();
  const cl::Kernel raw = dim.native();
  // A launch on NVIDIA takes longer with a smaller buffer, so this is as large as our column.
  const cl::Buffer structs = device_buffer(lights.size() * sizeof(float));
  const auto by_hand = [&] {
    const float factor = -1;
    const std::size_t one = 1;
    cl_event done = nullptr;
    cl_int status = clSetKernelArg(raw(), 0, sizeof(cl_mem), &structs());
    status |= clSetKernelArg(raw(), 1, sizeof(factor), &factor);
    status |= clEnqueueNDRangeKernel(queue(), raw(), 1, nullptr, &one, nullptr, 0, nullptr, &done);
    require_success(status | clReleaseEvent(done));
  };
  const bool is_set = state.range(0) == 1;
  compare(state,
          {is_set ? "enqueue of a plain kernel" : "launch of a plain kernel", "the raw calls",
           slowdown(1, devices::gpu, 2e-6)},
          each_of_many([&] { is_set ? dim.enqueue(1) : dim(1, lights, -1.F); }),
          each_of_many(by_hand));
}

template <class Vector>
[[gnu::noinline]] void index_loop(Vector& lights) {
  for (std::size_t i = 0; i < lights.size(); ++i) lights[i].intensity *= -1;
}

template <class Vector>
[[gnu::noinline]] void range_for(Vector& lights) {
  for (Light& light : lights) light.intensity *= -1;
}

template <class Vector>
[[gnu::noinline]] void push_all(Vector& /*unused*/) {
  Vector lights;
  for (std::size_t i = 0; i < host_records; ++i) lights.push_back({{}, {}, static_cast<float>(i)});
  benchmark::DoNotOptimize(lights.back());
}

void against_vector(benchmark::State& state, const std::string& what, double ratio,
                    void (*ours)(clsoa::soa_vector<Light>&), void (*theirs)(std::vector<Light>&)) {
  std::vector<Light> plain = random_lights(host_records);
  clsoa::soa_vector<Light> mirrored(plain.begin(), plain.end());
  compare(
      state, {"host: " + what, "std::vector", slowdown(ratio, devices::all)},
      [&] { return seconds([&] { ours(mirrored); }); },
      [&] { return seconds([&] { theirs(plain); }); });
}

void host_index_loop(benchmark::State& state) {
  against_vector(state, "index loop", 1.3, index_loop, index_loop);
}
void host_range_for(benchmark::State& state) {
  against_vector(state, "range-for", 1.02, range_for, range_for);
}
void host_push_back(benchmark::State& state) {
  against_vector(state, "push_back of 2^24", 1.5, push_all, push_all);
}

contender compiling(const std::string& file) {
  return [file] {
    const std::string command = CLSOA_COMPILE_COMMAND " \"" CLSOA_SOURCE_DIR "/" + file + '"';
    return seconds([&] {
      if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
    });
  };
}

void compile_example(benchmark::State& state) {
  compare(state,
          {"compiling the README's example", "opencl.hpp and vector", slowdown(2, devices::all)},
          compiling("samples/01_dim.cpp"), compiling("benchmarks/compile/bare.cpp"));
}

void compile_wide(benchmark::State& state) {
  compare(state,
          {"compiling a 128-field record", "opencl.hpp and vector", slowdown(4, devices::all)},
          compiling("benchmarks/compile/wide.cpp"), compiling("benchmarks/compile/bare.cpp"));
}

}  // namespace

CLSOA_BENCHMARK(launch, 401)->Args({1, 0})->Args({0, 0})->Args({1, 1});
CLSOA_BENCHMARK(plain_launch, 401)->Arg(0)->Arg(1);
CLSOA_BENCHMARK(host_index_loop, 21);
CLSOA_BENCHMARK(host_range_for, 31);
CLSOA_BENCHMARK(host_push_back, 3);
CLSOA_BENCHMARK(compile_example, 7);
CLSOA_BENCHMARK(compile_wide, 3);
