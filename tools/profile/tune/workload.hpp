#pragma once

#include "tune/launch_weights.hpp"
#include "tune/written_launch.hpp"

#include <deque>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// A launch to time, and how much of the program's work it stands for.
struct weighted_launch {
  written_launch launch;
  launch_weight weight;
};

/// The launches that use one record type.
struct record_workload {
  std::string name;
  const schema* type = nullptr;
  const macro_record* macro = nullptr;
  std::vector<const weighted_launch*> launches;  ///< Longest first.
  std::set<std::size_t> lone_columns;            ///< Those that some kernel takes by themselves.

  [[nodiscard]] double seconds() const;
};

struct workload {
  std::deque<weighted_launch> launches;
  std::vector<record_workload> records;  ///< Longest first.
  std::vector<std::string> notes;        ///< On kernels that are left out.
};

/// Takes the few launches of each kernel that stand for most of its work. No `kernels` means all.
workload choose_workload(std::span<const capture> files, std::span<const std::string> kernels,
                         replay_device& device);

}  // namespace clsoa::profiler
