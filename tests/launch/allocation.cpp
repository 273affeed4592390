#include "runtime/command_log.hpp"
#include "support/support.hpp"

#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t allocations = 0;
thread_local bool is_out_of_memory = false;

struct Settings {
  float factor;
  clsoa::soa_vector<Light>* lights;
};

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  if (is_out_of_memory) throw std::bad_alloc();
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

TEST_CASE("a launch with nothing to upload allocates no more than the raw call") {
  const auto k = clsoa::build<Settings>(R"(
    kernel void k(SOA_BLOCK_PARAMS(Settings, s), SOA_PARAMS(Light, v), global float* f, float x) {})")
                     .kernel("k");
  std::array<clsoa::soa_vector<Light>, 3> lights;
  for (auto& each : lights) each.emplace_back();
  const auto ours = [&] {
    k(1, Settings{1, &lights[0]}, lights[1], lights[2].field(&Light::intensity), 2);
  };

  const cl::CommandQueue queue = clsoa::default_queue().native();
  const cl::Kernel native = k.native();
  const auto raw = [&] {
    cl::Event done;
    queue.enqueueNDRangeKernel(native, cl::NullRange, 1, cl::NullRange, nullptr, &done);
  };
  const auto count_for = [&](const auto& launch) {
    launch();
    queue.finish();
    allocations = 0;
    for (int round = 0; round < 100; ++round) launch();
    return allocations;
  };
  const std::size_t with_clsoa = count_for(ours);
  // Some drivers allocate now and then, but any allocation of ours would come a hundred times.
  CHECK(with_clsoa < count_for(raw) + 50);
}

TEST_CASE("a failed command is noted and reported though the host has no memory left") {
  clsoa::detail::command_log log;
  is_out_of_memory = true;
  log.failures().note(7, CL_OUT_OF_RESOURCES);
  log.failures().note(3, CL_INVALID_VALUE);
  log.failures().note(5, CL_OUT_OF_RESOURCES);
  log.acknowledge();
  is_out_of_memory = false;

  CHECK(log.failures().status_before(3, 0) == CL_SUCCESS);
  CHECK(log.failures().status_before(4, 0) == CL_INVALID_VALUE);
  check_error([&] { log.report(log.reported()); }, {"CL_INVALID_VALUE"});
  CHECK_NOTHROW(log.report(log.reported()));
  CHECK(log.failures().status_before(4, 0) == CL_INVALID_VALUE);
  CHECK(log.failures().status_before(4, log.reported()) == CL_SUCCESS);
}
