#pragma once

#include "coherence/ranges.hpp"

#include <clsoa/detail/record_range.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace clsoa::detail {

/// One record's bytes, standing for a run of equal records that nobody has written out yet.
using fill_value = std::shared_ptr<const std::vector<std::byte>>;

/// Work that brings one side up to date: copy these columns of these records from the other side,
/// or if there is a `fill`, set them to it.
struct pending_copy {
  std::vector<std::size_t> columns;
  std::vector<record_range> ranges;  ///< Ascending and disjoint.
  fill_value fill;
};

/// Which side holds the newest copy of each column of each record. It needs no device.
///
/// The host works on whole records and kernels on whole columns, so each run of records and each
/// column carries the time of its last change; comparing the two tells which side is stale. Time
/// advances with each binding.
class coherence_state {
 public:
  explicit coherence_state(std::size_t columns) : columns_(columns) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  void truncate(std::size_t size) noexcept;
  /// Adds records that the host has written, or that all equal `fill` and are not written out.
  void append(std::size_t count, fill_value fill = {});

  /// The host now holds new values for every column of these records.
  void host_wrote(record_range range);

  /// The copies that make these records current on the host. Do them in order, and then call
  /// `host_refreshed`.
  [[nodiscard]] std::vector<pending_copy> copies_for_host(record_range range) const;
  void host_refreshed(record_range range);

  /// It takes constant time, since most launches have nothing to upload.
  [[nodiscard]] bool device_is_current(std::size_t column) const noexcept {
    return last_host_write_ <= columns_[column].uploaded;
  }
  /// The copies that make these columns current on the device. Do them in order, and then call
  /// `device_refreshed` for each column, and `end_binding`.
  [[nodiscard]] std::vector<pending_copy> copies_for_device(
      std::span<const std::size_t> columns) const;
  void device_refreshed(std::size_t column) noexcept { columns_[column].uploaded = now_; }
  void device_wrote(std::size_t column) noexcept { columns_[column] = {now_, now_}; }
  /// Whether the device's copy of a column could be made again from the host's.
  [[nodiscard]] bool host_can_restore(std::size_t column) const noexcept;
  /// The device's copy of a column is stale. Call it only if the host can restore the column.
  void device_lost(std::size_t column) noexcept { columns_[column].uploaded = 0; }
  void end_binding() noexcept { ++now_; }

  /// The state once the device has `count` columns in place of the present ones. Either they were
  /// converted from current columns, or they are empty and the host can restore every column.
  [[nodiscard]] coherence_state with_columns(std::size_t count, bool are_converted) const;

  /// Now and then, merges runs whose histories no longer matter. Call it only just before
  /// `end_binding`.
  void compact() noexcept;

  /// The records that the host has written or added since the last binding, in ascending order.
  [[nodiscard]] std::vector<record_range> written_since_binding() const;
  /// Calls `visit(part)` for each longest part of `range` that holds none of those records.
  template <class Visit>
  void for_each_unwritten(record_range range, Visit visit) const;
  [[nodiscard]] bool any_written_since_binding() const noexcept { return last_host_write_ == now_; }

  /// Downloads of those of these columns and records that both sides hold alike, as far as the
  /// coherence_state knows. They leave out every record with a change that has not been uploaded.
  [[nodiscard]] std::vector<pending_copy> current_on_both(std::span<const std::size_t> columns,
                                                          record_range range) const;

  /// The records of which the host's memory holds anything that is not stale.
  [[nodiscard]] std::vector<record_range> held_by_host() const;

  [[nodiscard]] std::size_t run_count() const noexcept { return runs_.size(); }

 private:
  friend struct coherence_state_probe;  // The model check tells states apart by their times.

  using time = std::uint64_t;

  struct run {
    time written = 0;    ///< When the host last wrote it.
    time refreshed = 0;  ///< Last made current on the host, by writing or by reading back.
    fill_value fill;     ///< Stands in for the host's memory.
    friend bool operator==(const run&, const run&) = default;
  };

  struct column_times {
    time uploaded = 0;
    time written = 0;  ///< When the device last wrote it.
  };

  struct write {
    time at = 0;
    record_range records;
  };

  using run_map = std::map<std::size_t, run>;

  [[nodiscard]] std::vector<std::size_t> stale_on_host(const run& state) const;

  template <class Visit>
  void for_each_run(record_range range, Visit visit) const;
  template <class Change>
  void update(record_range range, Change change);
  void log_write(record_range range);
  [[nodiscard]] std::vector<record_range> written_after(time then) const;
  run_map::iterator split_at(std::size_t record);
  void merge(run_map::iterator first, std::size_t last_record) noexcept;

  run_map runs_;  ///< Keyed by first record.
  /// In order of time, and covering every run at no earlier a time than it was written. So a launch
  /// looks at what has changed, however many runs there are.
  std::vector<write> writes_;
  std::size_t runs_worth_compacting_ = 0;
  std::vector<column_times> columns_;
  std::size_t size_ = 0;
  time now_ = 1;
  time last_host_write_ = 0;
};

template <class Visit>
void coherence_state::for_each_run(record_range range, Visit visit) const {
  if (range.count == 0) return;
  for (auto each = std::prev(runs_.upper_bound(range.first));
       each != runs_.end() && each->first < range.end(); ++each) {
    const auto next = std::next(each);
    const std::size_t end = next == runs_.end() ? size_ : next->first;
    visit(intersection({each->first, end - each->first}, range), each->second);
  }
}

template <class Visit>
void coherence_state::for_each_unwritten(record_range range, Visit visit) const {
  range = intersection(range, {0, size_});
  std::size_t first = range.first;
  if (any_written_since_binding()) {
    for_each_run(range, [&](record_range part, const run& state) {
      if (state.written != now_) return;
      if (first < part.first) visit(record_range{first, part.first - first});
      first = part.end();
    });
  }
  if (first < range.end()) visit(record_range{first, range.end() - first});
}

}  // namespace clsoa::detail
