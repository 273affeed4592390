#pragma once

#include "runtime/command_log.hpp"
#include "schema/schema.hpp"

#include <clsoa/detail/container.hpp>
#include <clsoa/detail/record_range.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <span>
#include <vector>

namespace clsoa::detail {

/// Which records of a container's columns hold unknown values, because a write to them failed.
/// Safe to use from several threads. The log must outlive it.
class lost_ranges {
 public:
  static constexpr record_range everything{0, SIZE_MAX};

  lost_ranges(const schema& type, const command_log& log)
      : type_(type), log_(log), columns_(type.columns.size()) {}

  /// False if nothing has ever failed, which is all that the usual launch asks.
  [[nodiscard]] bool is_possible() const noexcept { return has_failed_ || log_.has_failures(); }

  /// Commands that use these columns are about to be enqueued.
  void begin(std::span<const column_use> uses) noexcept;
  /// They are. Within `range`, a column that they write and do not read is whole again.
  void end(std::span<const column_use> uses, record_range range) noexcept;
  /// The columns that were to be written hold unknown values within `range`.
  void lose(std::span<const column_use> uses, record_range range, cl_int cause) noexcept;

  /// Throws clsoa::error, naming the field, if anything to be read within `range` is lost.
  void require_intact(std::span<const column_use> uses, record_range range) const;
  /// Those with anything lost among the first `size` records. It allocates only if there are any.
  [[nodiscard]] std::vector<std::size_t> lost_columns(std::size_t size) const;

  /// Keeps the error of an asynchronous transfer for the container's next call.
  void defer(std::exception_ptr failure) noexcept;
  [[nodiscard]] bool has_deferred() const noexcept;
  [[nodiscard]] std::exception_ptr take_deferred() noexcept;

 private:
  struct loss {
    std::size_t first = 0;
    std::size_t end = 0;
    cl_int cause = CL_SUCCESS;

    [[nodiscard]] bool overlaps(record_range range) const noexcept;
  };

  struct column_state {
    loss lost;                                      ///< One run that covers all the lost records.
    std::atomic<command_log::position> written{0};  ///< Just after the last write.
    std::size_t known_failures = 0;                 ///< Those that `lost` accounts for.
  };

  [[nodiscard]] loss loss_of(const column_state& column) const noexcept;

  const schema& type_;
  const command_log& log_;
  mutable std::mutex mutex_;
  std::vector<column_state> columns_;
  std::exception_ptr deferred_;
  std::atomic<bool> has_failed_{false};
};

}  // namespace clsoa::detail
