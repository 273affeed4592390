#pragma once

#include "profile/hash.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// Chooses which launches of one kernel to study. A class is those whose sizes have the same
/// highest bit and whose modes agree. It takes the first of a larger size than any before, at any
/// cost, and while its allowances last the first, second, fourth, eighth... of every class.
class launch_sampler {
 public:
  struct choice {
    bool taken;
    std::size_t stand_in;  ///< The number of the launch that represents this one.
  };

  /// `arguments` has a hash of each. `count_bytes` gives what taking the launch would cost, and is
  /// seldom called, since it may ask the driver. `number` is what the launch would then be called.
  choice next(std::uint64_t work_items, std::span<const std::uint64_t> arguments,
              const std::function<std::uint64_t()>& count_bytes, std::size_t number) {
    ++launches_;
    const auto rank = static_cast<unsigned>(std::bit_width(work_items));
    const auto nearest = classes_.lower_bound({rank, 0});
    const bool is_largest = nearest == classes_.end();
    const launch_class fresh{0, is_largest ? number : nearest->second.stand_in};
    launch_class& own = classes_.try_emplace({rank, mode_of(arguments)}, fresh).first->second;
    const bool is_due = std::has_single_bit(++own.launches);
    if (!is_largest) {
      std::size_t& spare = own.launches == 1 ? spare_firsts_ : spare_repeats_;
      if (!is_due || spare == 0) return {false, own.stand_in};
      const std::uint64_t bytes = count_bytes();
      if (bytes > spare_bytes_) return {false, own.stand_in};
      --spare;
      spare_bytes_ -= bytes;
    }
    own.stand_in = number;
    return {true, number};
  }

  /// The driver refused the latest launch. If that was taken, it must stand for no other.
  void withdraw(bool was_taken) {
    --launches_;
    if (was_taken) classes_.clear();
  }

  [[nodiscard]] std::uint64_t launches() const { return launches_; }

 private:
  struct launch_class {
    std::uint64_t launches = 0;
    std::size_t stand_in = 0;
  };

  /// An argument with few values, such as an axis or one of two buffers, may choose the pattern of
  /// access, and powers of two would meet only one phase of its cycle. One with many is a counter.
  std::uint64_t mode_of(std::span<const std::uint64_t> arguments) {
    constexpr std::size_t few = 4;
    values_.resize(arguments.size());
    std::uint64_t mode = 0;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      std::vector<std::uint64_t>& seen = values_[index];
      if (seen.size() <= few && std::ranges::count(seen, arguments[index]) == 0)
        seen.push_back(arguments[index]);
      if (seen.size() <= few) mode = mix(mode, arguments[index]);
    }
    return mode;
  }

  std::map<std::pair<unsigned, std::uint64_t>, launch_class> classes_;
  std::vector<std::vector<std::uint64_t>> values_;  ///< By argument.
  std::uint64_t launches_ = 0;
  std::size_t spare_firsts_ = 15;
  std::size_t spare_repeats_ = 15;
  std::uint64_t spare_bytes_ = std::uint64_t{256} << 20;
};

}  // namespace clsoa::detail
