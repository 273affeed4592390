#include "capture_report.hpp"

#include "analysis.hpp"
#include "schema/text.hpp"
#include "simulator.hpp"
#include "tuner.hpp"

#include <algorithm>

namespace clsoa::profiler {
namespace {

/// A kernel whose launches were counted and timed, but none of them replayed.
kernel_report& add_unanalysed(report& all, const std::string& name) {
  kernel_report& kernel = all.kernels.emplace_back();
  kernel.name = name;
  kernel.is_complete = false;
  for (const command_total& each : all.times.commands) {
    if (each.kind != command_kind::kernel || each.name != name) continue;
    kernel.launches = each.count;
    kernel.seconds = seconds_of(each);
  }
  return kernel;
}

/// Each kernel that is not wholly in the report gets an entry, or a note in the one that it has.
void add_gaps(report& all, const capture& file, const options& chosen) {
  const auto entry_for = [&](const std::string& name) -> kernel_report& {
    const auto found = std::ranges::find(all.kernels, name, &kernel_report::name);
    return found != all.kernels.end() ? *found : add_unanalysed(all, name);
  };
  for (std::size_t index = 0; index < file.launches.size(); ++index) {
    const captured_launch& launch = file.launches[index];
    all.devices.insert(launch.device);
    if (!chosen.wants(launch.kernel) || file.totals.work[index].launches == 0) continue;
    kernel_report& kernel = entry_for(launch.kernel);
    if (all.has_accesses && !kernel.sources)
      kernel.notes.insert("Not analysed, to leave time for tuning; run without --tune.");
  }
  for (const auto& [name, reason] : file.unseen) {
    if (!chosen.wants(name)) continue;
    kernel_report& kernel = entry_for(name);
    kernel.is_complete = false;
    kernel.notes.insert(concat(
        kernel.samples.empty() ? "Not analysed: " : "Some launches are left out: ", reason, '.'));
  }
}

}  // namespace

report report_on(std::span<const capture> files, const options& chosen, bool has_oclgrind) {
  analysis totals(chosen.hardware);
  // Simulating must leave most of a minute for tuning.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  if (chosen.tune && !chosen.fail_under)
    deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  for (const capture& file : files) {
    if (has_oclgrind)
      replay(
          file, chosen, [&](const sample& each) { totals.add(each); }, deadline);
  }
  report all = totals.result();
  all.has_accesses = has_oclgrind;
  for (const capture& file : files) {
    all.times.add(file.totals);
    all.devices.insert(file.totals.devices.begin(), file.totals.devices.end());
  }
  for (const capture& file : files) add_gaps(all, file, chosen);
  if (chosen.tune && !all.kernels.empty()) add_tuning(all, files, chosen);
  return all;
}

}  // namespace clsoa::profiler
