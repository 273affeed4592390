#pragma once

#include "coherence/lost_ranges.hpp"
#include "storage/access_order.hpp"
#include "storage/column_mappings.hpp"
#include "storage/set_args_buffers.hpp"
#include "transfer/device_columns.hpp"

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

namespace clsoa::detail {

/// Owns a container's buffers, and replaces them when it grows or changes its layout. Commands that
/// use the buffers need a `device_access`.
class column_store {
 public:
  column_store(runtime_ptr owner, const device_layout& layout);
  column_store(const column_store&) = delete;
  column_store& operator=(const column_store&) = delete;
  ~column_store();

  [[nodiscard]] runtime& owner() const noexcept { return *owner_; }
  [[nodiscard]] const runtime_ptr& shared_owner() const noexcept { return owner_; }
  [[nodiscard]] const device_columns& columns() const noexcept { return columns_; }
  [[nodiscard]] const device_layout& layout() const noexcept { return *columns_.layout; }
  [[nodiscard]] std::size_t capacity() const noexcept { return columns_.capacity; }

  /// Mappings and asynchronous transfers share this, since they may outlive the layout.
  [[nodiscard]] const std::shared_ptr<lost_ranges>& lost() const noexcept { return lost_; }
  [[nodiscard]] access_order& order() noexcept { return order_; }
  [[nodiscard]] column_mappings& mappings() noexcept { return mappings_; }
  [[nodiscard]] set_args_buffers& holds() noexcept { return holds_; }
  [[nodiscard]] transfer_meter& meter() noexcept { return meter_; }

  /// The program now has a buffer. It may use that at any time, so the buffers must stay.
  void expose() noexcept;
  [[nodiscard]] bool is_exposed() const noexcept { return is_exposed_; }

  /// Moves the first `keep` records into new buffers for `capacity`, or throws and changes nothing.
  void reallocate(std::size_t capacity, std::size_t keep);
  /// Makes room for `count` records, growing geometrically.
  void grow(std::size_t count, std::size_t keep);

  /// `wanted`, unless the buffers must stay; in that case the nearest layout that keeps them.
  [[nodiscard]] const device_layout& reachable_layout(const device_layout& wanted);
  /// Moves the first `keep` records to the reachable layout, or throws and changes nothing.
  void convert(const device_layout& reachable, std::size_t keep);
  /// A const launch may convert, so a container that has no lock of its own holds this one from
  /// asking for the layout until it has an access.
  [[nodiscard]] std::unique_lock<std::mutex> lock_layout() {
    return std::unique_lock(layout_mutex_);
  }

  /// Whether `exchange` would copy into the present buffers.
  [[nodiscard]] bool keeps_buffers_for(std::size_t count) const noexcept {
    return is_exposed_ && count <= capacity();
  }
  /// Takes `count` records from `fresh`, by swapping buffers and layouts with it. Buffers that the
  /// program may hold are never handed out: they are copied into, or if too small let go.
  void exchange(device_columns& fresh, std::size_t count);
  /// Takes the first `count` records of a store on the same queue, as `exchange` does.
  void assign(column_store& other, std::size_t count);
  [[nodiscard]] std::unique_ptr<column_store> clone(std::size_t count);

 private:
  friend class device_access;

  /// Swaps the buffers with `fresh`, which earlier commands of `access` have written whole.
  void install(device_columns& fresh, const device_access& access);

  runtime_ptr owner_;
  device_columns columns_;
  std::shared_ptr<lost_ranges> lost_;
  transfer_meter meter_;
  column_mappings mappings_;
  set_args_buffers holds_;
  std::atomic<bool> is_exposed_{false};
  std::atomic<std::size_t> open_accesses_{0};
  std::mutex layout_mutex_;
  access_order order_;
};

/// Throws clsoa::error unless `range` lies within `size` records.
void require_records(std::string_view doing, const schema& type, record_range range,
                     std::size_t size);

/// Throws clsoa::error unless the container's queue is `on`.
void require_queue(const runtime& own, const runtime& on);

}  // namespace clsoa::detail
