#include "tune/launch_weights.hpp"

#include <algorithm>
#include <functional>
#include <span>

namespace clsoa::profiler {
namespace {

/// A launch that lasts this long is costly to replay, since each is run dozens of times.
constexpr double long_seconds = 0.1;

/// In seconds, or in work-items if some launch of the kernel was not timed.
struct costed_launch {
  saved_launch saved;
  double cost = 0;    ///< Of all that it stands for.
  double length = 0;  ///< Of one launch.
};

double work_items_of(const capture& file, std::size_t index) {
  return static_cast<double>(volume(file.launches[index].global));
}

/// The costliest first.
std::vector<costed_launch> with_costs(std::span<const saved_launch> saved) {
  const bool is_timed =
      std::ranges::all_of(saved, [](const saved_launch& each) { return each.weight.seconds > 0; });
  std::vector<costed_launch> result;
  for (const saved_launch& each : saved) {
    const launch_weight& weight = each.weight;
    const double size = work_items_of(*each.file, each.index);
    // Long launches all count as alike, so that few of them are replayed.
    const double seconds = std::min(weight.seconds / weight.launches, long_seconds);
    result.push_back(is_timed ? costed_launch{each, weight.seconds, seconds}
                              : costed_launch{each, weight.launches * size, size});
  }
  std::ranges::stable_sort(result, std::greater<>(), &costed_launch::cost);
  return result;
}

double cost_of(std::span<const costed_launch> launches) {
  double sum = 0;
  for (const costed_launch& each : launches) sum += each.cost;
  return sum;
}

/// A short launch gains less than a long one, so neither can stand for the other. Even a small
/// share of short ones matters, since it is a large share once the long ones have become faster.
std::vector<std::vector<costed_launch>> group_by_length(std::span<const costed_launch> launches) {
  constexpr std::size_t most_groups = 4;
  constexpr double alike_ratio = 2;
  const double least_cost = 0.005 * cost_of(launches);
  std::vector<std::vector<costed_launch>> groups{{launches.front()}};
  for (const costed_launch& each : launches.subspan(1)) {
    const auto ratio = [&](const std::vector<costed_launch>& group) {
      return std::max(group.front().length / each.length, each.length / group.front().length);
    };
    std::vector<costed_launch>& nearest = *std::ranges::min_element(groups, {}, ratio);
    if (ratio(nearest) > alike_ratio && each.cost >= least_cost && groups.size() < most_groups) {
      groups.push_back({each});
    } else {
      nearest.push_back(each);
    }
  }
  return groups;
}

/// Takes the first launches of a group, until the others cost no more than `spare_cost`.
void take_costliest(std::span<const costed_launch> group, double spare_cost,
                    std::vector<saved_launch>& taken) {
  constexpr std::size_t most = 4;
  std::size_t count = 0;
  double replaying = 0;
  do {
    const launch_weight& weight = group[count++].saved.weight;
    replaying += weight.seconds / weight.launches;
  } while (count < most && cost_of(group.subspan(count)) > spare_cost && replaying < long_seconds);

  double seconds = 0;
  for (const costed_launch& each : group) seconds += each.saved.weight.seconds;
  const double covered = cost_of(group.first(count));
  const double scale = cost_of(group) / covered;
  for (const costed_launch& each : group.first(count)) {
    launch_weight& weight = taken.emplace_back(each.saved).weight;
    weight = {weight.launches * scale, weight.empty_launches * scale,
              seconds * each.cost / covered};
  }
}

}  // namespace

saved_launch saved_launch_at(const capture& file, std::size_t index) {
  const represented_work& work = file.totals.work[index];
  const double launches = static_cast<double>(work.work_items) / work_items_of(file, index);
  return {&file,
          index,
          {launches, std::max(static_cast<double>(work.launches) - launches, 0.),
           static_cast<double>(file.totals.work_nanoseconds[index]) * 1e-9}};
}

std::vector<saved_launch> launches_to_replay(std::span<const saved_launch> saved) {
  constexpr double spare_share = 0.2;
  const std::vector<costed_launch> launches = with_costs(saved);
  std::vector<saved_launch> taken;
  for (const std::vector<costed_launch>& group : group_by_length(launches))
    take_costliest(group, spare_share * cost_of(launches), taken);
  return taken;
}

}  // namespace clsoa::profiler
