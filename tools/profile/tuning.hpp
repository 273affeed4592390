#pragma once

// What the tool asks of clsoa-tune, and the answer. The two are built together, so this has no
// version.

#include "observation.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace clsoa::profiler {

inline constexpr const char* tuner_message_start = "Tuning failed: ";

struct tuning_request {
  std::vector<std::string> captures;
  std::vector<std::string> kernels;  ///< None means all.
  std::vector<std::string> layouts;  ///< What the access model ranks best, for any of the records.
  std::string folder;                ///< For the tuner's own files.
  std::string answer;  ///< The file that gets one encoded `record_tuning` after another.

  static auto members(auto& self) {
    return std::tie(self.captures, self.kernels, self.layouts, self.folder, self.answer);
  }
};

struct timed_layout {
  std::string layout;             ///< In the words of `set_layout`.
  std::uint64_t nanoseconds = 0;  ///< Of the record's kernels, for all their launches.
  std::uint64_t noise = 0;        ///< By how much that may be wrong.

  static auto members(auto& self) { return std::tie(self.layout, self.nanoseconds, self.noise); }
};

struct record_tuning {
  std::string record;
  std::string device;
  std::vector<std::string> kernels;
  /// The first is the layout that ran. There are none if that could not be replayed.
  std::vector<timed_layout> candidates;
  std::size_t best = 0;  ///< Zero unless another beats the first by more than the noise.
  std::string traits;    ///< For macro kernels, the `record_traits` that select the best.
  std::uint64_t nanoseconds_in_run = 0;  ///< What the kernels took in the program itself.
  std::vector<std::string> notes;

  static auto members(auto& self) {
    return std::tie(self.record, self.device, self.kernels, self.candidates, self.best, self.traits,
                    self.nanoseconds_in_run, self.notes);
  }

  [[nodiscard]] double speed_of(const timed_layout& each) const {
    return static_cast<double>(candidates.front().nanoseconds) /
           static_cast<double>(each.nanoseconds);
  }
  [[nodiscard]] double speedup() const { return best == 0 ? 1 : speed_of(candidates[best]); }
};

}  // namespace clsoa::profiler
