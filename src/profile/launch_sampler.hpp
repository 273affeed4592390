#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>

namespace clsoa::detail {

/// Chooses which launches of one kernel to study. Those whose sizes have the same highest bit form
/// a class. It takes the first of a class larger than any before, at any cost, and while its
/// allowance lasts the first, second, fourth, eighth... of every class.
class launch_sampler {
 public:
  struct choice {
    bool taken;
    std::size_t stand_in;  ///< The number of the launch that represents this one.
  };

  /// `bytes` is what taking it would cost, and `number` what it would then be called.
  choice next(std::uint64_t work_items, std::uint64_t bytes, std::size_t number) {
    ++launches_;
    const auto rank = static_cast<unsigned>(std::bit_width(work_items));
    const auto nearest = classes_.lower_bound(rank);
    const bool is_largest = nearest == classes_.end();
    size_class& own =
        classes_
            .try_emplace(rank, is_largest ? size_class{} : size_class{0, nearest->second.stand_in})
            .first->second;
    const bool is_due = std::has_single_bit(++own.launches);
    if (!is_largest) {
      if (!is_due || spare_launches_ == 0 || bytes > spare_bytes_) return {false, own.stand_in};
      --spare_launches_;
      spare_bytes_ -= bytes;
    }
    own.stand_in = number;
    return {true, number};
  }

  [[nodiscard]] std::uint64_t launches() const { return launches_; }

 private:
  struct size_class {
    std::uint64_t launches = 0;
    std::size_t stand_in = 0;
  };

  std::map<unsigned, size_class> classes_;
  std::uint64_t launches_ = 0;
  std::size_t spare_launches_ = 15;
  std::uint64_t spare_bytes_ = std::uint64_t{256} << 20;
};

}  // namespace clsoa::detail
