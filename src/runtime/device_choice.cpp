#include "runtime/device_choice.hpp"

#include "runtime/capabilities.hpp"
#include "runtime/status.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace clsoa::detail {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

// A loader without platforms and a platform without devices both answer with an error.
template <class Id, class List, class... Keys>
std::vector<Id> list_ids(List function, Keys... keys) {
  cl_uint count = 0;
  if (function(keys..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check(function(keys..., count, ids.data(), nullptr), "listing OpenCL devices");
  return ids;
}

bool fits(const device_candidate& device, const std::string& request) {
  const bool is_name = !request.empty() && request != "gpu" && request != "cpu";
  if (device.predates_1_2 && !is_name) return false;
  if (request == "gpu") return (device.type & CL_DEVICE_TYPE_GPU) != 0;
  if (request == "cpu") return (device.type & CL_DEVICE_TYPE_CPU) != 0;
  return lower_case(concat(device.name, '\n', device.platform)).find(request) != std::string::npos;
}

auto kind_rank(const device_candidate& device) {
  const bool gpu = (device.type & CL_DEVICE_TYPE_GPU) != 0;
  const bool cpu = (device.type & CL_DEVICE_TYPE_CPU) != 0;
  const bool simulator = gpu && cpu;  // Oclgrind claims every type.
  return std::tuple(!device.predates_1_2, !simulator, gpu, gpu && device.discrete, cpu);
}

auto rank_within_platform(const device_candidate* device) {
  return std::tuple(kind_rank(*device), device->throughput);
}

/// Each vendor means something else by a GPU's compute unit, but all count memory alike. The
/// drivers of a CPU describe the same cores.
auto rank_across_platforms(const device_candidate* device) {
  const bool gpu = (device->type & CL_DEVICE_TYPE_GPU) != 0;
  return std::tuple(kind_rank(*device), gpu ? device->memory : device->throughput);
}

[[noreturn]] void refuse_request(std::span<const device_candidate> candidates,
                                 std::string_view request) {
  std::string present;
  for (const device_candidate& each : candidates) {
    present += concat("\n  ", each.name, " (", each.platform, ')',
                      each.predates_1_2 ? ": older than OpenCL 1.2, so chosen only by name" : "");
  }
  if (request.empty()) {
    throw error(concat("no OpenCL 1.2 device was found; install a newer driver, or PoCL to run on "
                       "the CPU (Debian and Ubuntu: apt install pocl-opencl-icd). There is only:",
                       present),
                CL_DEVICE_NOT_FOUND);
  }
  throw error(concat("CLSOA_DEVICE is ", in_quotes(request),
                     ", which fits no device; use gpu, cpu or part of one of these:", present),
              CL_DEVICE_NOT_FOUND);
}

}  // namespace

std::vector<device_candidate> list_devices() {
  std::vector<device_candidate> result;
  for (cl_platform_id platform : list_ids<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id :
         list_ids<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      const auto number = [id](cl_device_info what) {
        return query<cl_uint>(clGetDeviceInfo, id, what);
      };
      const auto about = [platform](cl_platform_info what) {
        return query<std::string>(clGetPlatformInfo, platform, what);
      };
      if (number(CL_DEVICE_AVAILABLE) == CL_FALSE ||
          number(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
        continue;
      }
      result.push_back(
          {id, query<std::string>(clGetDeviceInfo, id, cl_device_info{CL_DEVICE_NAME}),
           concat(about(CL_PLATFORM_NAME), ", ", about(CL_PLATFORM_VERSION)),
           query<cl_device_type>(clGetDeviceInfo, id, cl_device_info{CL_DEVICE_TYPE}),
           number(CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
           std::uint64_t{number(CL_DEVICE_MAX_COMPUTE_UNITS)} *
               number(CL_DEVICE_MAX_CLOCK_FREQUENCY),
           query<cl_ulong>(clGetDeviceInfo, id, cl_device_info{CL_DEVICE_GLOBAL_MEM_SIZE}),
           predates_opencl_1_2(
               query<std::string>(clGetDeviceInfo, id, cl_device_info{CL_DEVICE_VERSION}))});
    }
  }
  return result;
}

const device_candidate& choose_device(std::span<const device_candidate> candidates,
                                      std::string_view request) {
  if (candidates.empty()) {
    throw error(
        "no OpenCL device was found; install your GPU vendor's OpenCL driver, or PoCL to "
        "run on the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)",
        CL_DEVICE_NOT_FOUND);
  }
  std::vector<const device_candidate*> best_of_platforms;
  for (const device_candidate& each : candidates) {
    if (!fits(each, lower_case(request))) continue;
    const auto rival =
        std::ranges::find(best_of_platforms, each.platform, &device_candidate::platform);
    if (rival == best_of_platforms.end()) {
      best_of_platforms.push_back(&each);
    } else if (rank_within_platform(&each) > rank_within_platform(*rival)) {
      *rival = &each;
    }
  }
  if (best_of_platforms.empty()) refuse_request(candidates, request);
  return **std::ranges::max_element(best_of_platforms, {}, rank_across_platforms);
}

const device_candidate& share_device(std::span<const device_candidate> candidates,
                                     std::string_view request, std::size_t turn) {
  const device_candidate& best = choose_device(candidates, request);
  std::vector<const device_candidate*> alike;
  for (const device_candidate& each : candidates) {
    // Drivers may add the "default" bit to their first device alone.
    const bool same_type = ((each.type ^ best.type) & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) == 0;
    if (same_type && each.platform == best.platform && each.discrete == best.discrete &&
        each.predates_1_2 == best.predates_1_2 && fits(each, lower_case(request))) {
      alike.push_back(&each);
    }
  }
  return *alike[turn % alike.size()];
}

}  // namespace clsoa::detail
