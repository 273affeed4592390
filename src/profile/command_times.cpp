#include "profile/command_times.hpp"

#include "profile/hash.hpp"

#include <cmath>
#include <utility>

namespace clsoa::detail {

command_times::tally& command_times::tally_for(command_kind kind, const std::string& name) {
  return tallies_.try_emplace({kind, name}, tally{{kind, name}}).first->second;
}

std::uint64_t command_times::next_weight(size_class& of) {
  constexpr std::uint64_t always_timed = 256;
  constexpr std::uint64_t short_nanoseconds = 50'000;
  ++of.untimed;
  if (of.timed >= always_timed && of.nanoseconds / of.timed <= short_nanoseconds) {
    // The more commands there have been, the less a further time tells. A fixed step would meet
    // only one phase of a cycle of launches.
    const auto one_in = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(of.timed)));
    if (mix(mix(0, ++draws_), 1) % one_in != 0) return 0;
  }
  return std::exchange(of.untimed, 0);
}

void command_times::watch(cl_command_queue queue, cl_event done, std::uint64_t weight,
                          size_class& of, std::uint64_t* share) {
  if (driver_.clRetainEvent(done) == CL_SUCCESS)
    watched_[queue].push_back({done, weight, &of, share});
  constexpr std::uint64_t batch = 64;
  if (++watches_ % batch == 0) collect();
}

void command_times::collect(bool may_release) {
  for (auto queue = watched_.begin(); queue != watched_.end();) {
    std::deque<watched_command>& commands = queue->second;
    for (; !commands.empty() && driver_.has_ended(commands.front().done); commands.pop_front()) {
      const auto [done, weight, of, share] = commands.front();
      const std::uint64_t time = weight * driver_.nanoseconds_of(done);
      of->timed += weight;
      of->nanoseconds += time;
      if (share != nullptr) *share += time;
      if (may_release) driver_.clReleaseEvent(done);
    }
    queue = commands.empty() ? watched_.erase(queue) : std::next(queue);
  }
}

std::vector<command_total> command_times::totals() const {
  std::vector<command_total> result;
  for (const auto& [key, each] : tallies_) {
    if (each.total.count == 0) continue;
    command_total& total = result.emplace_back(each.total);
    for (const auto& [rank, of_size] : each.classes) total.nanoseconds += of_size.nanoseconds;
  }
  return result;
}

}  // namespace clsoa::detail
