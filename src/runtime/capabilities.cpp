#include "runtime/capabilities.hpp"

#include "runtime/status.hpp"
#include "schema/text.hpp"
#include "system/process.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace clsoa::detail {
namespace {

template <class T>
T ask(cl_device_id device, cl_device_info what) {
  return query<T>(clGetDeviceInfo, device, what);
}

bool shares_memory(cl_device_id device) {
  const std::string forced = environment("CLSOA_TRANSFER");
  if (forced.empty()) return ask<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  if (forced != "shared" && forced != "discrete") {
    throw error(
        concat("CLSOA_TRANSFER is ", in_quotes(forced), "; use \"shared\" or \"discrete\""));
  }
  return forced == "shared";
}

std::array<std::size_t, 3> max_work_items(cl_device_id device) {
  std::vector<std::size_t> sizes(
      std::max<cl_uint>(ask<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3), 1);
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes.size() * sizeof(std::size_t),
                        sizes.data(), nullptr),
        "querying the driver");
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace

bool predates_opencl_1_2(std::string_view version) {
  return version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1");
}

void require_opencl_1_2_functions(std::string_view platform, std::string_view version) {
  // Mesa's Clover has the functions, though it reports 1.1.
  if (!predates_opencl_1_2(version) || platform == "Clover") return;
  throw error(
      concat("the platform ", in_quotes(platform), " offers ", version,
             ", but clsoa needs OpenCL 1.2; install a newer driver, or choose another device"),
      CL_INVALID_PLATFORM);
}

capabilities capabilities_of(cl_device_id device) {
  const auto about_platform =
      [id = ask<cl_platform_id>(device, CL_DEVICE_PLATFORM)](cl_platform_info what) {
        return query<std::string>(clGetPlatformInfo, id, what);
      };
  const std::string platform = about_platform(CL_PLATFORM_NAME);
  require_opencl_1_2_functions(platform, about_platform(CL_PLATFORM_VERSION));

  capabilities result;
  result.name = ask<std::string>(device, CL_DEVICE_NAME);
  if ((ask<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == CL_TRUE) !=
      (std::endian::native == std::endian::little)) {
    throw error(concat(in_quotes(result.name),
                       " orders its bytes differently from the host; choose another device"));
  }
  result.type = ask<cl_device_type>(device, CL_DEVICE_TYPE);
  result.vendor_id = ask<cl_uint>(device, CL_DEVICE_VENDOR_ID);
  result.compute_units = ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  result.global_memory = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  result.max_allocation = ask<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  result.local_memory = ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  result.max_parameter_bytes = ask<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  result.max_constant_parameters = ask<cl_uint>(device, CL_DEVICE_MAX_CONSTANT_ARGS);
  result.max_constant_bytes = ask<cl_ulong>(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  result.pointer_size = ask<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) / 8;
  result.max_work_items = max_work_items(device);
  result.extensions = ask<std::string>(device, CL_DEVICE_EXTENSIONS);
  result.has_double = result.has_extension("cl_khr_fp64");
  result.shared_memory = shares_memory(device);
  result.is_simulator = result.name.starts_with("Oclgrind");
  result.is_llvmpipe = result.name.starts_with("llvmpipe");
  result.is_pocl = platform == "Portable Computing Language";
  result.is_rusticl = platform == "rusticl";
  result.failures_spread = platform == "NVIDIA CUDA" && result.vendor_id == nvidia_vendor_id;
  result.may_miscopy_structs = result.vendor_id == nvidia_vendor_id;
  return result;
}

}  // namespace clsoa::detail
