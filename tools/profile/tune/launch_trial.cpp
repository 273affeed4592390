#include "tune/launch_trial.hpp"

#include "profile/format.hpp"
#include "schema/text.hpp"
#include "tune/launch_variant.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <optional>

#include <unistd.h>

namespace clsoa::profiler {
namespace {

/// A launch shorter than this is run once more before it is timed, so that it finds its own data in
/// the caches and not its rival's.
constexpr double short_launch = 0.005;
/// A launch longer than this has its checking run counted, since first use adds little to it.
constexpr double long_launch = 1;
/// Each layout has other buffers to restore, which alone can move the time of a launch this much.
constexpr double least_difference = 3e-6;

struct contestant {
  std::optional<launch_variant> variant;  ///< Empty if the layout is refused.
  std::vector<double> times;
  trial_result result;
};

/// A kernel that waits for the host would never end here. SIGALRM ends the process, and the tool
/// reports that.
void limit_time(double expected_seconds) {
  alarm(120 + static_cast<unsigned>(100 * expected_seconds));
}

class launch_trial {
 public:
  launch_trial(const written_launch& launch, const schema& type, replay_device& device,
               std::set<std::string>& notes)
      : launch_(launch), type_(type), device_(device), notes_(notes), memory_(launch, device) {}

  void add_original() {
    contestant& original = contestants_.emplace_back();
    original.variant.emplace(launch_, nullptr, memory_, device_);
    first_seconds_ = checking_run(original);
    expected_ = original.variant->read_outputs(false);
    skips_const_ = std::ranges::none_of(
        expected_, [&](const auto& each) { return launch_.inputs[each.first].is_const; });
  }

  void add(const device_layout& layout) {
    contestant& each = contestants_.emplace_back();
    try {
      start(each, layout);
    } catch (const error& failure) {
      each.variant.reset();
      if (is_macro()) {
        each.result.refusal = message_of(failure);
        return;
      }
      each.result.obstacle = message_of(failure);
      each.result.conversions = conversion_seconds();
      start(each, host_layout(type_));
    }
    each.result.refusal = fault_in_output(*each.variant);
    if (!each.result.refusal.empty()) each.variant.reset();
  }

  void time_by_turns(double seconds) {
    constexpr std::size_t most_rounds = 41;
    const std::size_t least_rounds = first_seconds_ > long_launch        ? 1
                                     : first_seconds_ > long_launch / 10 ? 3
                                                                         : 7;
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    for (std::size_t round = 0; round < most_rounds; ++round) {
      if (round >= least_rounds && std::chrono::steady_clock::now() > end) break;
      limit_time(first_seconds_);
      for (std::size_t turn = 0; turn < contestants_.size(); ++turn) {
        contestant& each = contestants_[(round + turn) % contestants_.size()];
        if (!each.variant) continue;
        if (first_seconds_ < short_launch) (void)each.variant->run();
        each.times.push_back(each.variant->run());
      }
    }
  }

  /// The median, and as its noise about two standard errors, from the range between the quartiles.
  std::vector<trial_result> results() {
    std::vector<trial_result> all;
    for (contestant& each : contestants_) {
      trial_result& result = all.emplace_back(each.result);
      if (!each.variant) continue;
      std::ranges::sort(each.times);
      const std::size_t count = each.times.size();
      result.seconds = (each.times[(count - 1) / 2] + each.times[count / 2]) / 2;
      if (std::abs(result.seconds - all.front().seconds) < least_difference)
        result.seconds = all.front().seconds;
      result.noise = 2 * (each.times[count - 1 - count / 4] - each.times[count / 4]) /
                     std::sqrt(static_cast<double>(count));
    }
    return all;
  }

 private:
  [[nodiscard]] bool is_macro() const {
    return std::ranges::any_of(launch_.inputs, [&](const launch_input& each) {
      return each.type == &type_ && each.macro != nullptr;
    });
  }

  double checking_run(contestant& each) const {
    limit_time(first_seconds_);
    const double seconds = each.variant->run();
    if (seconds > long_launch) each.times.push_back(seconds);
    return seconds;
  }

  void start(contestant& each, const device_layout& layout) {
    each.variant.emplace(launch_, &layout, memory_, device_);
    checking_run(each);
  }

  /// Converting moves the records once, as a copy does.
  double conversion_seconds() {
    double seconds = 0;
    for (std::size_t index = 0; index < launch_.inputs.size(); ++index) {
      const launch_input& input = launch_.inputs[index];
      if (input.type != &type_ || input.records == 0) continue;
      const std::span<const std::byte> records = memory_.whole(index);
      const handle<cl_mem> from = device_.buffer(records);
      const handle<cl_mem> to = device_.buffer(records);
      const auto copying = [&](const handle<cl_mem>& a, const handle<cl_mem>& b) {
        return device_.seconds_of([&] { return device_.copy(a.get(), b.get(), records.size()); });
      };
      seconds += copying(from, to);
      seconds += copying(to, from);
    }
    return seconds;
  }

  likeness compare(const launch_outputs& a, const launch_outputs& b, std::size_t input) {
    if (!a.contains(input) && !b.contains(input)) return likeness::equal;
    const auto contents = [&](const launch_outputs& of) {
      return of.contains(input) ? std::span<const std::byte>(of.at(input)) : memory_.whole(input);
    };
    return compare_outputs(launch_.inputs[input].type, contents(a), contents(b));
  }

  /// The inputs that end otherwise than `before` when the launch is run once more.
  std::set<std::size_t> changes_in_rerun(launch_variant& variant, const launch_outputs& before) {
    (void)variant.run();
    const launch_outputs again = variant.read_outputs(skips_const_);
    std::set<std::size_t> changed;
    for (std::size_t each = 0; each < launch_.inputs.size(); ++each) {
      if (compare(before, again, each) == likeness::different) changed.insert(each);
    }
    return changed;
  }

  /// Atomics and races give other results at times, which is no fault of a layout.
  bool varies_in_original(std::size_t input) {
    const int most_repeats = first_seconds_ > long_launch ? 1 : 5;
    for (; !varying_.contains(input) && repeats_ < most_repeats; ++repeats_)
      varying_.merge(changes_in_rerun(*contestants_.front().variant, expected_));
    return varying_.contains(input);
  }

  /// Empty if the output is the original's, as far as that can be checked.
  std::string fault_in_output(launch_variant& rival) {
    const launch_outputs outputs = rival.read_outputs(skips_const_);
    const std::string& kernel = launch_.captured->kernel;
    for (std::size_t input = 0; input < launch_.inputs.size(); ++input) {
      const likeness found = compare(expected_, outputs, input);
      if (found == likeness::equal) continue;
      if (found == likeness::rounded_otherwise) {
        notes_.insert(
            concat("Kernel ", kernel, " rounds some results otherwise under another layout."));
      } else if (varies_in_original(input)) {
        notes_.insert(concat("Some output of kernel ", kernel,
                             " changes from run to run, so it was not checked."));
      } else if (changes_in_rerun(rival, outputs).contains(input)) {
        // The original's timing may hide a race, which this layout would bring into the program.
        return "its output changes from run to run, and the original's does not; look for a race";
      } else {
        return "its output differs from the original's";
      }
    }
    return {};
  }

  const written_launch& launch_;
  const schema& type_;
  replay_device& device_;
  std::set<std::string>& notes_;
  launch_memory memory_;
  std::deque<contestant> contestants_;
  launch_outputs expected_;
  bool skips_const_ = false;
  double first_seconds_ = 0;
  std::set<std::size_t> varying_;  ///< The inputs whose contents vary between runs of the original.
  int repeats_ = 0;
};

}  // namespace

std::vector<trial_result> try_layouts(const written_launch& launch, const schema& type,
                                      std::span<const device_layout* const> layouts,
                                      replay_device& device, double seconds,
                                      std::set<std::string>& notes) {
  launch_trial trial(launch, type, device, notes);
  trial.add_original();
  for (const device_layout* each : layouts.subspan(1)) trial.add(*each);
  trial.time_by_turns(seconds);
  return trial.results();
}

}  // namespace clsoa::profiler
