#pragma once

#include "algorithm/algorithm_context.hpp"

#include <cstddef>
#include <span>

namespace clsoa::detail::algorithm {

/// Several columns copied into one scratch buffer, so that they take one kernel parameter.
class column_copies {
 public:
  /// The columns follow each other, each with room for a multiple of this many records. That keeps
  /// every column aligned for any type. A column's planes keep their pitch.
  static constexpr std::size_t records_step = 128;

  column_copies(const algorithm_context& context, const device_columns& device,
                std::span<const column_use> uses);

  [[nodiscard]] cl_mem buffer() const noexcept { return buffer_.get(); }
  /// Copies back the columns that `uses` marks as written.
  void write_back() const;

 private:
  [[nodiscard]] std::size_t room_for(const column_use& use) const;

  const command_stream& stream_;
  const device_columns& device_;
  std::span<const column_use> uses_;
  scratch buffer_;
};

}  // namespace clsoa::detail::algorithm
