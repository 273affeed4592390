#pragma once

#include <clsoa/detail/standard_library.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clsoa {

/// All launches of the kernels of one name.
struct kernel_profile {
  std::string name;               ///< As in the source.
  bool internal = false;          ///< One of clsoa's own, from a transfer or an algorithm.
  std::uint64_t launches = 0;     ///< How many there were.
  double seconds = 0;             ///< On the device.
  std::uint64_t bytes_bound = 0;  ///< Of columns and buffers, summed over the launches.
};

/// A container's transfers in one direction, for one reason.
struct transfer_profile {
  bool upload = false;                ///< False for readbacks.
  std::string cause;                  ///< In words, such as "non-const access".
  std::uint64_t count = 0;            ///< How many there were.
  std::uint64_t bytes = 0;            ///< Summed over them.
  std::uint64_t bytes_unchanged = 0;  ///< Those of a soa_vector that the other side already had.
  double seconds = 0;                 ///< On the host, without earlier work and compiling.
};

/// A container's conversions from one layout to another, on the device.
struct conversion_profile {
  /// The layouts, as `set_layout` takes them.
  std::string from;
  std::string to;
  std::uint64_t count = 0;  ///< How many there were.
  std::uint64_t bytes = 0;  ///< Summed over them.
};

namespace detail {

/// A `container_profile` and a `profile_report` as they cross to and from the compiled library,
/// whose `std::vector` may be another type than the program's.
struct container_profile_view {
  const std::string& name;
  const std::string& record;
  std::span<const transfer_profile> transfers;
  std::span<const conversion_profile> conversions;
};

struct profile_view {
  std::span<const std::string> devices;
  std::span<const kernel_profile> kernels;
  std::span<const container_profile_view> containers;
  std::span<const std::string> waste;
};

/// The result is `use(view)`.
template <class Report, class Use>
auto with_view(const Report& report, Use use) {
  std::vector<container_profile_view> containers;
  containers.reserve(report.containers.size());
  for (const auto& each : report.containers) {
    containers.push_back({each.name, each.record, each.transfers, each.conversions});
  }
  return use(profile_view{report.devices, report.kernels, containers, report.waste});
}

/// Calls `copy` with the figures so far, if there are any.
CLSOA_DETAIL_SAME_LIBRARY void read_profile(void* report,
                                            void (*copy)(void* report, const profile_view& from));
CLSOA_DETAIL_SAME_LIBRARY std::string profile_text(const profile_view& report);

template <class Report>
Report copy_of_profile() {
  Report result;
  read_profile(&result, [](void* report, const profile_view& from) {
    Report& to = *static_cast<Report*>(report);
    to.devices.assign(from.devices.begin(), from.devices.end());
    to.kernels.assign(from.kernels.begin(), from.kernels.end());
    for (const auto& [name, record, transfers, conversions] : from.containers) {
      to.containers.push_back({name,
                               record,
                               {transfers.begin(), transfers.end()},
                               {conversions.begin(), conversions.end()}});
    }
    to.waste.assign(from.waste.begin(), from.waste.end());
  });
  return result;
}

}  // namespace detail

#ifdef _GLIBCXX_DEBUG
// The linker must not mistake the inline functions of these types for the compiled library's.
inline namespace debug_mode {
#endif

/// All containers of one record type that were first bound to parameters of one name.
struct container_profile {
  std::string name;    ///< Of that parameter; empty if no kernel of the program's had them.
  std::string record;  ///< The name of the type.
  /// What was done with their records.
  std::vector<transfer_profile> transfers;
  std::vector<conversion_profile> conversions{};
};

/// What `CLSOA_PROFILE=1` prints at exit.
struct profile_report {
  std::vector<std::string> devices;           ///< The names of those that were used.
  std::vector<kernel_profile> kernels;        ///< Longest first.
  std::vector<container_profile> containers;  ///< Their transfers and conversions.
  std::vector<std::string> waste;             ///< Each says what was found, and what to change.
};

/// The figures so far; none unless `CLSOA_PROFILE` or `CLSOA_TRACE` was set when the first queue
/// was made. Waits for the launches that are still queued.
[[nodiscard]] profile_report profile();

/// The report as tables, for a terminal.
[[nodiscard]] std::string to_string(const profile_report& report);

#ifdef _GLIBCXX_DEBUG
// Otherwise the library defines these, since they would slow the compiling of every file.
inline profile_report profile() { return detail::copy_of_profile<profile_report>(); }
inline std::string to_string(const profile_report& report) {
  return detail::with_view(report, detail::profile_text);
}
}  // namespace debug_mode
#endif

}  // namespace clsoa
