#pragma once

#include <clsoa/detail/cl.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

struct device_candidate {
  cl_device_id id = nullptr;
  std::string name;
  std::string platform;  ///< Its name and version.
  cl_device_type type = 0;
  bool discrete = false;
  std::uint64_t throughput = 0;  ///< Compute units times megahertz.
  std::uint64_t memory = 0;
  bool predates_1_2 = false;
};

/// Every usable device of every platform.
std::vector<device_candidate> list_devices();

/// The best that fits `request`: empty, "gpu", "cpu" or part of a name, in any case. Only a name
/// fits a device older than OpenCL 1.2.
/// Throws clsoa::error, saying what to install or what there is, if none does.
const device_candidate& choose_device(std::span<const device_candidate> candidates,
                                      std::string_view request);

/// For processes that share a machine, and count `turn` from 0. They take in turn the devices that
/// fit `request` and are of the best one's platform and kind.
const device_candidate& share_device(std::span<const device_candidate> candidates,
                                     std::string_view request, std::size_t turn);

}  // namespace clsoa::detail
