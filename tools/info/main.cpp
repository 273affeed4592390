// clsoa-info describes the devices and tests the chosen one, in a form that suits a bug report.

#include "algorithm/algorithm_context.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/runtime.hpp"
#include "runtime/status.hpp"
#include "self_test.hpp"
#include "system/process.hpp"

#include <clsoa/version.hpp>

#include <iostream>
#include <string_view>

namespace clsoa::info {
namespace {

constexpr std::string_view usage = R"(Usage: clsoa-info
Lists the OpenCL devices, says which one clsoa chooses and how it works there, and tests it.
Set CLSOA_DEVICE to gpu, cpu or part of a name to test another. The status is 1 if a test fails.
)";

void print_settings() {
  std::cout << "clsoa " << version() << '\n';
  for (const char* name : {"CLSOA_DEVICE", "CLSOA_LAYOUT", "CLSOA_TRANSFER", "CLSOA_CHECK"}) {
    const std::string value = detail::environment(name);
    if (!value.empty()) std::cout << name << '=' << value << '\n';
  }
}

std::string_view kind_of(const detail::device_candidate& device) {
  const bool is_gpu = (device.type & CL_DEVICE_TYPE_GPU) != 0;
  const bool is_cpu = (device.type & CL_DEVICE_TYPE_CPU) != 0;
  if (is_gpu == is_cpu) return "device";
  return is_cpu ? "CPU" : device.discrete ? "discrete GPU" : "integrated GPU";
}

void print_devices() {
  std::cout << "\nDevices\n";
  for (const detail::device_candidate& each : detail::list_devices()) {
    std::cout << "  " << each.name << "\n    " << kind_of(each) << " with " << (each.memory >> 20)
              << " MiB" << (each.predates_1_2 ? ", older than OpenCL 1.2" : "") << "\n    "
              << each.platform << "\n    driver "
              << detail::query<std::string>(clGetDeviceInfo, each.id,
                                            cl_device_info{CL_DRIVER_VERSION})
              << '\n';
  }
}

std::string_view described(detail::algorithm::device_path path) {
  using enum detail::algorithm::device_path;
  return path == serial   ? "one work-item for each run of records"
         : path == nvidia ? "work-groups, with NVIDIA's warp instructions"
                          : "work-groups, in portable OpenCL 1.2";
}

void print_choice() {
  const detail::algorithm::algorithm_context context({});
  const detail::capabilities& device = context.on()->caps();
  std::cout << "\nChosen: " << device.name << "\n  transfers: "
            << (device.shared_memory ? "in place, in memory that the host shares"
                                     : "through pinned memory")
            << "\n  algorithms: " << described(context.path())
            << "\n  double: " << (device.has_double ? "yes" : "no")
            << "\n  largest buffer: " << (device.max_allocation >> 20) << " MiB"
            << "\n  bytes of kernel parameters: " << device.max_parameter_bytes << '\n';
}

}  // namespace
}  // namespace clsoa::info

int main(int argc, char** argv) {
  using namespace clsoa::info;
  if (argc > 1) {
    const std::string_view given = argv[1];
    const bool asks_for_help = given == "--help" || given == "-h";
    (asks_for_help ? std::cout : std::cerr) << usage;
    return asks_for_help ? 0 : 2;
  }
  try {
    print_settings();
    print_devices();
    print_choice();
    std::cout << "\nSelf-test\n";
    return run_self_test(std::cout) ? 0 : 1;
  } catch (const std::exception& failure) {
    std::cout << '\n' << failure.what() << '\n';
    return 1;
  }
}
