#pragma once

#include <clsoa/detail/cl.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace clsoa::detail {

inline constexpr cl_uint nvidia_vendor_id = 0x10DE;

/// What clsoa needs to know of a device, asked once.
struct capabilities {
  std::string name;
  std::string extensions;
  cl_device_type type = 0;
  cl_uint vendor_id = 0;
  std::size_t compute_units = 0;

  std::uint64_t global_memory = 0;
  std::uint64_t max_allocation = 0;
  std::size_t local_memory = 0;
  std::size_t max_parameter_bytes = 0;
  std::size_t max_constant_parameters = 0;
  std::uint64_t max_constant_bytes = 0;
  std::size_t pointer_size = 0;
  std::array<std::size_t, 3> max_work_items{};

  bool has_double = false;
  /// The host can work on buffers in place. `CLSOA_TRANSFER=shared|discrete` overrides it.
  bool shared_memory = false;
  /// Oclgrind: not thread-safe, and its build log ignores #line.
  bool is_simulator = false;
  bool is_pocl = false;
  /// Mesa's driver. It reuses a build of the same text, though a file that it includes has changed.
  /// Version 22 also miscompiles copies of padded structs in unrolled loops.
  bool is_rusticl = false;
  /// Mesa's CPU device. It silently ends a work-item's loops after 65,535 turns in all.
  bool is_llvmpipe = false;
  /// A failed kernel ends an NVIDIA context, so that every later one fails too.
  bool failures_spread = false;
  /// NVIDIA's compiler may leave a struct's padding behind when it copies the struct, or miss what
  /// a loop wrote to it through a pointer.
  bool may_miscopy_structs = false;

  [[nodiscard]] bool has_extension(std::string_view extension) const {
    return extensions.find(extension) != std::string::npos;
  }

  /// The most that a user's kernel may have. A device with the smallest parameter space also
  /// limits their number.
  [[nodiscard]] std::size_t max_parameters() const {
    return max_parameter_bytes <= 1024 ? 128 : max_parameter_bytes;
  }
  /// The most that the specification promises, which clsoa's own kernels keep to.
  [[nodiscard]] std::size_t promised_parameters() const {
    return max_parameter_bytes <= 1024 ? 128 : 255;
  }
};

/// `version` is a device's or a platform's version string.
bool predates_opencl_1_2(std::string_view version);

/// Throws clsoa::error if the platform lacks the functions of OpenCL 1.2. Calling one would crash.
void require_opencl_1_2_functions(std::string_view platform, std::string_view version);

/// Throws clsoa::error if the device's byte order is not the host's, or its platform is too old.
capabilities capabilities_of(cl_device_id device);

}  // namespace clsoa::detail
