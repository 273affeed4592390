#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clsoa {

/// All launches of the kernels of one name.
struct kernel_profile {
  std::string name;
  bool internal = false;  ///< One of clsoa's own, from a transfer or an algorithm.
  std::uint64_t launches = 0;
  double seconds = 0;             ///< On the device.
  std::uint64_t bytes_bound = 0;  ///< Of columns and buffers, summed over the launches.
};

/// A container's transfers in one direction, for one reason.
struct transfer_profile {
  bool upload = false;
  std::string cause;  ///< In words, such as "non-const access".
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_unchanged = 0;  ///< Those of a soa_vector that the other side already had.
  double seconds = 0;                 ///< On the host, without earlier work and compiling.
};

/// All containers of one record type that were first bound to parameters of one name.
struct container_profile {
  std::string name;  ///< Of that parameter; empty if no kernel of the program's had them.
  std::string record;
  std::vector<transfer_profile> transfers;
};

/// What `CLSOA_PROFILE=1` prints at exit.
struct profile_report {
  std::vector<std::string> devices;
  std::vector<kernel_profile> kernels;  ///< Longest first.
  std::vector<container_profile> containers;
  std::vector<std::string> waste;  ///< Each says what was found, and what to change.
};

/// The figures so far; none unless `CLSOA_PROFILE` or `CLSOA_TRACE` was set when the first queue
/// was made. Waits for the launches that are still queued.
[[nodiscard]] profile_report profile();

/// The report as tables, for a terminal.
[[nodiscard]] std::string to_string(const profile_report& report);

}  // namespace clsoa
