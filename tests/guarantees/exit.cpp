// Ends with launches and a transfer pending on global objects. Its exit status is the test.

#include "guarantees/layer.hpp"
#include "support/skip.hpp"

#include <clsoa/clsoa.hpp>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

namespace {

const char* const source = R"(
  kernel void churn(global uint* values) {
    size_t i = get_global_id(0);
    for (int k = 0; k < 50; ++k) values[i] = values[i] * 1664525 + 1013904223;
  })";

// NOLINTBEGIN(bugprone-exception-escape,cert-err58-cpp)
std::vector<unsigned> results(1024);
clsoa::soa_vector<unsigned> values(results.size(), 1);
const clsoa::kernel churn = clsoa::build<>(source).kernel("churn");
const cl::Device device = clsoa::default_queue().device();
const clsoa::queue adopted(cl::CommandQueue(cl::Context(device), device));
const clsoa::kernel churn_there = clsoa::build<>(adopted, source).kernel("churn");
clsoa::struct_of_arrays<unsigned> columns(adopted, results.size());
// NOLINTEND(bugprone-exception-escape,cert-err58-cpp)

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  for (int round = 0; round < 5; ++round) {
    churn(values.size(), values);
    churn_there(columns.size(), columns);
    columns.download_async(results);
  }
  if (argc > 1 && std::string_view(argv[1]) == "from-a-thread") {
    // Only the main thread's exit is seen before the driver's own destructors run.
    clsoa::default_queue().finish();
    adopted.finish();
    std::thread([] { std::exit(EXIT_SUCCESS); }).join();
  }
  if (!layer::is_loaded()) {
    std::puts("SKIPPED: calls after exit are seen only by an ICD loader with layers");
    return skipped_status;
  }
  // It runs before the destructors of the objects above.
  return std::atexit(layer::forbid_calls);
}
