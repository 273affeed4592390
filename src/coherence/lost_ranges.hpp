#pragma once

#include "coherence/column_use.hpp"
#include "coherence/failure_log.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace clsoa::detail {

/// Which records of a container's columns hold unknown values, because a write to them failed.
/// Safe to use from several threads. The log must outlive it.
class lost_ranges {
 public:
  static constexpr record_range everything{0, SIZE_MAX};

  lost_ranges(std::size_t columns, const failure_log& log) : log_(log), columns_(columns) {}

  /// Commands that write these records are enqueued, and the queue has reached `end`. If one of
  /// them fails, the columns are lost. Otherwise the records that they overwrite are whole again.
  /// `known` failures had been reported before the first command.
  void written(const column_uses& uses, record_range range, queue_position end,
               std::size_t known) noexcept;
  /// The columns that were to be written hold unknown values within `range`.
  void lose(const column_uses& uses, record_range range, cl_int cause) noexcept;

  /// Why some of these records of a column are lost, or CL_SUCCESS if none is.
  [[nodiscard]] cl_int cause(std::size_t column, record_range range) const noexcept;

 private:
  struct loss {
    record_range records;  ///< One run that covers all the lost records.
    cl_int cause = CL_SUCCESS;
  };

  struct column_state {
    loss lost;
    queue_position written = 0;      ///< Where the queue stood after the last write.
    std::size_t known_failures = 0;  ///< Those that `lost` accounts for.
  };

  [[nodiscard]] loss loss_of(const column_state& column) const noexcept;

  const failure_log& log_;
  mutable std::mutex mutex_;
  std::vector<column_state> columns_;
};

}  // namespace clsoa::detail
