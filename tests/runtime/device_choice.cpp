// Which device is chosen, among devices that no one machine has.

#include "runtime/device_choice.hpp"
#include "runtime/capabilities.hpp"
#include "support/support.hpp"

#include <algorithm>

using clsoa::detail::choose_device;
using clsoa::detail::device_candidate;

TEST_CASE("a device older than OpenCL 1.2 is chosen only by name") {
  const std::vector<device_candidate> devices{
      {nullptr, "Radeon", "Clover", CL_DEVICE_TYPE_GPU, true, 900, 8, true},
      {nullptr, "Processor", "PoCL", CL_DEVICE_TYPE_CPU, false, 10, 4, false},
      {nullptr, "Radeon", "rusticl", CL_DEVICE_TYPE_GPU, false, 1, 1, false}};
  const auto without_rusticl = std::span(devices).first(2);
  CHECK(choose_device(devices, "").platform == "rusticl");
  CHECK(choose_device(devices, "radeon").platform == "rusticl");
  CHECK(choose_device(devices, "clover").platform == "Clover");
  CHECK(choose_device(without_rusticl, "").platform == "PoCL");
  check_error([&] { choose_device(without_rusticl, "gpu"); }, {"Radeon", "older than OpenCL 1.2"});
  check_error([&] { choose_device(std::span(devices).first(1), ""); },
              {"no OpenCL 1.2 device", "Radeon", "pocl-opencl-icd"});
}

TEST_CASE("ranks do not take turns on a device older than OpenCL 1.2") {
  const std::vector<device_candidate> devices{
      {nullptr, "Old card", "A", CL_DEVICE_TYPE_GPU, true, 9, 9, true},
      {nullptr, "New card", "A", CL_DEVICE_TYPE_GPU, true, 1, 1, false}};
  CHECK(clsoa::detail::share_device(devices, GENERATE("", "card"), 0).name == "New card");
}

TEST_CASE("compute units rank the GPUs of one driver, and memory those of several") {
  std::vector<device_candidate> devices{
      {nullptr, "A, fast", "A", CL_DEVICE_TYPE_GPU, true, 200, 24},
      {nullptr, "B, many small units", "B", CL_DEVICE_TYPE_GPU, true, 900, 8},
      {nullptr, "C, slow and roomy", "A", CL_DEVICE_TYPE_GPU, true, 100, 48},
      {nullptr, "D, integrated", "C", CL_DEVICE_TYPE_GPU, false, 999, 64}};
  do {
    CHECK(choose_device(devices, "").name == "A, fast");
  } while (std::ranges::next_permutation(devices, {}, &device_candidate::name).found);
}

TEST_CASE("of a CPU's drivers, the one that uses the most cores is chosen") {
  const std::vector<device_candidate> devices{
      {nullptr, "llvmpipe", "rusticl", CL_DEVICE_TYPE_CPU, false, 1, 64},
      {nullptr, "Processor", "PoCL", CL_DEVICE_TYPE_CPU, false, 16, 32}};
  CHECK(choose_device(devices, "").platform == "PoCL");
}

TEST_CASE("only a platform without the functions of OpenCL 1.2 is refused") {
  using clsoa::detail::require_opencl_1_2_functions;
  check_error([] { require_opencl_1_2_functions("Vintage", "OpenCL 1.1 CUDA 6.5"); },
              {"\"Vintage\"", "OpenCL 1.1", "needs OpenCL 1.2"});
  CHECK_NOTHROW(require_opencl_1_2_functions("Clover", "OpenCL 1.1 Mesa 22.3.6"));
  CHECK_NOTHROW(require_opencl_1_2_functions("Recent", "OpenCL 1.2 v1.1"));
  CHECK_NOTHROW(require_opencl_1_2_functions("Recent", "OpenCL 3.0 "));
}

TEST_CASE("the best GPU of any platform is chosen, unless another device is asked for") {
  const std::vector<device_candidate> devices{
      {nullptr, "Simulator", "Oclgrind", CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, true, 1},
      {nullptr, "Big CPU", "PoCL", CL_DEVICE_TYPE_CPU, false, 900},
      {nullptr, "Built-in", "A", CL_DEVICE_TYPE_GPU, false, 500},
      {nullptr, "Small card", "B", CL_DEVICE_TYPE_GPU, true, 100},
      {nullptr, "Large card", "B", CL_DEVICE_TYPE_GPU, true, 200}};
  CHECK(choose_device(devices, "").name == "Large card");
  CHECK(choose_device(devices, "CPU").name == "Big CPU");
  CHECK(choose_device(devices, "small").name == "Small card");
  CHECK(choose_device(devices, "pocl").name == "Big CPU");
  CHECK(choose_device(std::span(devices).first(2), "").name == "Big CPU");
  check_error([&] { choose_device(devices, "tpu"); }, {"\"tpu\"", "Large card"});
  check_error([] { choose_device({}, ""); }, {"no OpenCL device", "pocl-opencl-icd"});
}
