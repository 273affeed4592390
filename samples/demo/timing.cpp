#include "timing.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

namespace {

/// The usual way: a struct padded to match the kernel's, in one buffer.
struct PaddedLight {
  cl_float3 pos, color;
  cl_float intensity;
};

using steps = std::array<std::function<void()>, 3>;

/// The first rounds build kernels, pin memory, and check every record for a write through a kept
/// pointer. A program that runs for long hardly feels those.
constexpr std::size_t warm_up_rounds = 4;
constexpr std::size_t timed_rounds = 9;

/// The median time of each step.
std::array<double, 3> milliseconds(const steps& each) {
  std::array<std::vector<double>, 3> samples;
  for (std::size_t round = 0; round < warm_up_rounds + timed_rounds; ++round) {
    for (std::size_t step = 0; step < 3; ++step) {
      const auto start = std::chrono::steady_clock::now();
      each[step]();
      clsoa::default_queue().finish();
      const std::chrono::duration<double, std::milli> took =
          std::chrono::steady_clock::now() - start;
      if (round >= warm_up_rounds) samples[step].push_back(took.count());
    }
  }
  for (auto& rounds : samples) std::ranges::sort(rounds);
  constexpr std::size_t middle = timed_rounds / 2;
  return {samples[0][middle], samples[1][middle], samples[2][middle]};
}

void require(cl_int status) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("the array of structs failed with status " + std::to_string(status));
}

}  // namespace

void print_times(clsoa::soa_vector<Light>& lights, const clsoa::kernel& dim) {
  std::vector<PaddedLight> padded;
  for (const auto& [p, c, intensity] : lights.read()) {
    padded.push_back({{{p.x, p.y, p.z}}, {{c.x, c.y, c.z}}, intensity});
  }
  const std::size_t bytes = padded.size() * sizeof(PaddedLight);
  const cl::CommandQueue queue = clsoa::default_queue().native();
  const cl::Buffer structs(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_READ_WRITE},
                           bytes);
  const clsoa::grid all = clsoa::at_least(lights.size());

  const auto ours =
      milliseconds({[&] {
                      (void)lights.write();
                      dim(1, lights, 1, 1);  // One work-item: only the upload counts.
                    },
                    [&] { dim(all, lights, lights.size(), 1); }, [&] { (void)lights.read(); }});
  std::printf("\nWhat clsoa did with the kernel dim:\n%s", dim.explain().c_str());
  const auto theirs = milliseconds(
      {[&] { require(queue.enqueueWriteBuffer(structs, CL_TRUE, 0, bytes, padded.data())); },
       [&] { dim(all, structs, padded.size(), 1); },
       [&] { require(queue.enqueueReadBuffer(structs, CL_TRUE, 0, bytes, padded.data())); }});

  std::printf("\nMedians of %zu rounds, after %zu to warm up:\n", timed_rounds, warm_up_rounds);
  std::printf("%-18s %10s %18s %8s\n", "milliseconds", "clsoa", "array of structs", "speed");
  const std::array names{"upload", "dim one field", "read back"};
  for (std::size_t step = 0; step < 3; ++step) {
    std::printf("%-18s %10.3f %18.3f %7.1fx\n", names[step], ours[step], theirs[step],
                theirs[step] / ours[step]);
  }
}
