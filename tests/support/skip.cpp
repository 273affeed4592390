#include "support/skip.hpp"

#include "support/support.hpp"

#include <algorithm>
#include <iostream>

namespace {

struct exemption {
  std::string_view platform, feature;
  friend bool operator==(const exemption&, const exemption&) = default;
};

/// What a driver really lacks. Another driver of the suite must cover each, or a run on a GPU.
constexpr exemption exemptions[] = {
    {"Oclgrind", "a -w that overrides pragmas"},
    {"NVIDIA CUDA", "a -w that overrides pragmas"},
    {"rusticl", "translated copies of structs"},
    {"rusticl", "doubles"},
    {"rusticl", "long loops"},
    {"rusticl", "out-of-order queues"},
    {"rusticl", "a buffer of over 2 GiB"},
    {"rusticl", "a GPU of 40 GiB"},
    {"Portable Computing Language", "a GPU of 40 GiB"},
    {"Intel(R) OpenCL", "a GPU of 40 GiB"},
};

bool skipped = false;

}  // namespace

bool can_test(std::string_view feature, bool is_present) {
  if (is_present) return true;
  const std::string platform =
      cl::Platform(clsoa::default_queue().device().getInfo<CL_DEVICE_PLATFORM>())
          .getInfo<CL_PLATFORM_NAME>();
  const bool exempt = std::ranges::count(exemptions, exemption{platform, feature}) != 0;
  skipped = skipped || !exempt;
  std::cout << (exempt ? "Exempt on " : "SKIPPED on ") << platform << ": \""
            << Catch::getResultCapture().getCurrentTestName() << "\" needs " << feature << '\n';
  SUCCEED();  // A test case without an assertion fails.
  return false;
}

bool any_test_was_skipped() { return skipped; }
