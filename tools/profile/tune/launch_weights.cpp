#include "tune/launch_weights.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>

namespace clsoa::profiler {
namespace {

/// A saved launch, and what it is compared by.
struct launch_profile {
  saved_launch saved;
  double cost = 0;                  ///< Of its whole weight: in seconds, or else in work-items.
  double length = 0;                ///< The cost of one launch.
  std::vector<std::string> mode{};  ///< The arguments that may choose the pattern of access.
};

struct launch_group {
  const launch_profile* leader;  ///< The costliest, which is replayed for all.
  launch_weight weight{};

  void add(const launch_profile& member) {
    weight.starts += member.saved.weight.starts;
    weight.launches += member.cost / leader->length;
    weight.seconds += member.saved.weight.seconds;
  }
};

/// Limits the replays of a kernel beyond its first, since each copies its buffers for every layout
/// and runs dozens of times.
class replay_budget {
 public:
  bool try_spend(const saved_launch& on) {
    std::size_t bytes = 0;
    for (const std::size_t each : on.file->launches[on.index].buffers)
      bytes += on.file->contents[each].size();
    const double seconds = on.weight.seconds_per_launch();
    if (replays_ == 0 || bytes > bytes_ || seconds > seconds_) return false;
    --replays_;
    bytes_ -= bytes;
    seconds_ -= seconds;
    return true;
  }

 private:
  std::size_t replays_ = 5;
  std::size_t bytes_ = std::size_t{512} << 20;
  double seconds_ = 0.1;
};

double work_items_of(const capture& file, std::size_t index) {
  return static_cast<double>(volume(file.launches[index].global));
}

/// A buffer is known by its contents.
std::vector<std::string> arguments_of(const saved_launch& saved) {
  const captured_launch& launch = saved.file->launches[saved.index];
  std::vector<std::string> arguments;
  for (const captured_parameter& each : launch.parameters) {
    const bool is_buffer =
        each.kind == parameter_kind::buffer || each.kind == parameter_kind::column;
    arguments.push_back(is_buffer ? std::to_string(launch.buffers[each.buffer]) : each.value);
  }
  return arguments;
}

/// An argument with few values may be an axis or a choice of data. One with many is a counter, or
/// the state of a simulation.
void find_modes(std::span<launch_profile> launches) {
  constexpr std::size_t few = 4;
  std::map<std::size_t, std::set<std::string>> values;
  for (launch_profile& each : launches) {
    each.mode = arguments_of(each.saved);
    for (std::size_t at = 0; at < each.mode.size(); ++at) values[at].insert(each.mode[at]);
  }
  for (launch_profile& each : launches) {
    for (std::size_t at = 0; at < each.mode.size(); ++at) {
      if (values[at].size() > few) each.mode[at].clear();
    }
  }
}

/// The costliest first.
std::vector<launch_profile> profiles_of(std::span<const saved_launch> saved) {
  // A driver without a clock may say that every launch takes a nanosecond.
  const bool is_timed = std::ranges::any_of(saved, [](const saved_launch& each) {
    return each.weight.seconds > 1e-8 * each.weight.starts;
  });
  std::vector<launch_profile> launches;
  for (const saved_launch& each : saved) {
    const double length =
        is_timed ? each.weight.seconds_per_launch() : work_items_of(*each.file, each.index);
    // Of many short launches only a sample is timed, whose times also cover those without any.
    if (length > 0) launches.push_back({each, each.weight.launches * length, length});
  }
  find_modes(launches);
  std::ranges::stable_sort(launches, std::greater<>(), &launch_profile::cost);
  return launches;
}

double length_ratio(const launch_profile& a, const launch_profile& b) {
  return std::max(a.length / b.length, b.length / a.length);
}

/// A short launch gains less than a long one, so neither can stand for the other.
bool are_alike(const launch_profile& a, const launch_profile& b) {
  return a.mode == b.mode && length_ratio(a, b) <= 2;
}

}  // namespace

saved_launch saved_launch_at(const capture& file, std::size_t index) {
  const represented_work& work = file.totals.work[index];
  return {&file,
          index,
          {static_cast<double>(work.launches),
           static_cast<double>(work.work_items) / work_items_of(file, index),
           static_cast<double>(file.totals.work_nanoseconds[index]) * 1e-9}};
}

std::vector<saved_launch> launches_to_replay(std::span<const saved_launch> saved) {
  // Even a small share that gains nothing is a large one once the rest has become faster.
  constexpr double least_share = 0.005;
  const std::vector<launch_profile> launches = profiles_of(saved);
  double total = 0;
  for (const launch_profile& each : launches) total += each.cost;

  double remaining = total;
  replay_budget budget;
  std::vector<launch_group> groups{{&launches.front()}};
  for (const launch_profile& each : launches) {
    launch_group* group = &*std::ranges::min_element(groups, {}, [&](const launch_group& other) {
      return std::tuple(!are_alike(each, *other.leader), length_ratio(each, *other.leader));
    });
    if (!are_alike(each, *group->leader) && remaining >= least_share * total &&
        budget.try_spend(each.saved))
      group = &groups.emplace_back(launch_group{&each});
    group->add(each);
    remaining -= each.cost;
  }

  std::vector<saved_launch> chosen;
  for (const auto& [leader, weight] : groups)
    chosen.push_back({leader->saved.file, leader->saved.index, weight});
  return chosen;
}

}  // namespace clsoa::profiler
