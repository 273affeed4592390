#include "tune/record_tuner.hpp"

#include "profile/format.hpp"
#include "schema/text.hpp"
#include "translate/translate.hpp"
#include "tune/candidates.hpp"
#include "tune/launch_trial.hpp"

#include <algorithm>
#include <cmath>

namespace clsoa::profiler {
namespace {

/// Separate runs of one program differ by about this much, however steady a replay is.
constexpr double least_gain = 0.03;

struct layout_total {
  const device_layout* layout = nullptr;  ///< Null for the one that ran.
  double seconds = 0;
  double variance = 0;
  std::string refusal{};
  std::set<std::string> obstacles{};
  bool suits_a_kernel = false;

  void add(const trial_result& result, const weighted_launch& of) {
    const std::string& kernel = of.launch.captured->kernel;
    seconds += of.weight.launches * result.seconds + of.weight.starts * result.conversions;
    variance += std::pow(of.weight.launches * result.noise, 2);
    if (!result.refusal.empty()) refusal = concat("in kernel ", kernel, ", ", result.refusal);
    if (!result.obstacle.empty())
      obstacles.insert(concat("Kernel ", kernel, " cannot have columns: ", result.obstacle, '.'));
    suits_a_kernel = suits_a_kernel || result.obstacle.empty();
  }

  [[nodiscard]] bool beats(const layout_total& other) const {
    return other.seconds - seconds >
           std::max(least_gain * other.seconds, std::sqrt(variance) + std::sqrt(other.variance));
  }
};

/// That of the longest launch first.
std::vector<const device_layout*> layouts_that_ran(const record_workload& record) {
  std::vector<const device_layout*> ran;
  for (const weighted_launch* each : record.launches) {
    for (const launch_input& input : each->launch.inputs) {
      if (input.type == record.type && input.ran != nullptr &&
          std::ranges::count(ran, input.ran) == 0)
        ran.push_back(input.ran);
    }
  }
  return ran;
}

/// Builds take most of the time, so kernels that hardly count are left out. One that cannot have
/// columns does count, because of the conversions that it would cause.
std::vector<const weighted_launch*> launches_that_count(const record_workload& record,
                                                        replay_device& device) {
  constexpr double least_share = 0.01;
  std::map<std::string, double> seconds;
  for (const weighted_launch* each : record.launches)
    seconds[each->launch.captured->kernel] += each->weight.seconds;
  std::vector<const weighted_launch*> launches = record.launches;
  std::erase_if(launches, [&](const weighted_launch* each) {
    const std::string& kernel = each->launch.captured->kernel;
    const auto has_obstacle = [](const pointer_use& use) { return use.obstacle.has_value(); };
    return seconds[kernel] < least_share * record.seconds() &&
           std::ranges::none_of(analyse(device.declarations(*each->launch.text), kernel),
                                has_obstacle);
  });
  return launches;
}

/// How many layouts can each have a check and two timings of these launches within twice `seconds`.
std::size_t affordable_layouts(std::span<const weighted_launch* const> launches, double seconds) {
  constexpr double least = 3;
  constexpr double most = 100;
  double once_each = 0;
  for (const weighted_launch* each : launches) once_each += each->weight.seconds_per_launch();
  return static_cast<std::size_t>(
      std::clamp(2 * seconds / (3 * std::max(once_each, 1e-9)), least, most));
}

/// Adds the launch to each layout that has not been refused.
void add_launch(const weighted_launch& each, const schema& type, std::vector<layout_total>& totals,
                replay_device& device, double seconds, std::set<std::string>& notes) {
  std::vector<const device_layout*> layouts;
  for (const layout_total& total : totals) {
    if (total.refusal.empty()) layouts.push_back(total.layout);
  }
  const std::vector<trial_result> results =
      try_layouts(each.launch, type, layouts, device, seconds, notes);
  // A launch that counts for only a fraction of this one still takes its time to start.
  const double extra_starts = each.weight.starts - each.weight.launches;
  const double starting = extra_starts >= 1 ? extra_starts * device.empty_launch_seconds() : 0;
  auto result = results.begin();
  for (layout_total& total : totals) {
    if (total.refusal.empty()) total.add(*result++, each);
    total.seconds += starting;
  }
}

/// Takes out the layouts that cannot be used, and says why.
void drop_unusable(std::vector<layout_total>& totals, bool is_macro, std::set<std::string>& notes) {
  for (const layout_total& each : totals) {
    notes.insert(each.obstacles.begin(), each.obstacles.end());
    if (each.suits_a_kernel && !each.obstacles.empty())
      notes.insert(
          "The times include converting the records for each launch that cannot have columns.");
    if (each.refusal.empty()) continue;
    notes.insert(concat(in_quotes(each.layout->text), " is left out: ", each.refusal, '.'));
    if (is_macro && each.refusal.find("compile") != std::string::npos)
      notes.insert("Kernels reach a packed or interleaved field with SOA_FIELD.");
  }
  std::erase_if(totals, [](const layout_total& each) {
    return !each.refusal.empty() || !each.suits_a_kernel;
  });
}

/// The simplest of those that beat the first, and that the fastest does not beat.
std::size_t best_of(const std::vector<layout_total>& totals) {
  const layout_total& fastest = *std::ranges::min_element(totals, {}, &layout_total::seconds);
  for (std::size_t index = 1; index < totals.size(); ++index) {
    if (totals[index].beats(totals.front()) && !fastest.beats(totals[index])) return index;
  }
  return 0;
}

std::uint64_t as_nanoseconds(double seconds) {
  return static_cast<std::uint64_t>(std::ceil(seconds * 1e9));
}

}  // namespace

record_tuning tune_record(const record_workload& record, std::span<const std::string> ranked,
                          replay_device& device, double seconds) {
  const std::vector<const device_layout*> ran = layouts_that_ran(record);
  std::vector<layout_total> totals(1);
  for (const device_layout* each : candidate_layouts(record, ranked, device)) {
    if (ran != std::vector{each}) totals.push_back({each});
  }
  record_tuning result;
  result.record = record.name;
  result.device = device.name();
  std::set<std::string> notes;
  if (ran.size() > 1) notes.insert("It ran under several layouts; the first row is that mixture.");
  if (!record.lone_columns.empty())
    notes.insert(
        "Some kernel takes its columns through field(), subset() or a block, so only layouts that "
        "keep those are tried.");

  const std::vector<const weighted_launch*> launches = launches_that_count(record, device);
  if (const std::size_t most = affordable_layouts(launches, seconds); totals.size() > most) {
    totals.resize(most);
    notes.insert("Its launches are long, so fewer layouts were tried.");
  }
  for (const weighted_launch* each : launches) {
    const std::string& kernel = each->launch.captured->kernel;
    try {
      add_launch(*each, *record.type, totals, device,
                 seconds / static_cast<double>(launches.size()), notes);
    } catch (const error& failure) {
      notes.insert(concat("Kernel ", kernel, " could not be replayed: ", message_of(failure), '.'));
      continue;
    }
    if (std::ranges::count(result.kernels, kernel) == 0) result.kernels.push_back(kernel);
    result.nanoseconds_in_run += as_nanoseconds(each->weight.seconds);
  }
  drop_unusable(totals, record.macro != nullptr, notes);
  result.notes.assign(notes.begin(), notes.end());
  for (const layout_total& each : totals) {
    result.candidates.push_back({(each.layout != nullptr ? each.layout : ran.front())->text,
                                 as_nanoseconds(each.seconds),
                                 as_nanoseconds(std::sqrt(each.variance))});
  }
  if (!totals.empty()) result.best = best_of(totals);
  if (result.best > 0 && record.macro != nullptr)
    result.traits = record.macro->traits(*totals[result.best].layout);
  return result;
}

}  // namespace clsoa::profiler
