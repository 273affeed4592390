#pragma once

#include "runtime/trace.hpp"
#include "storage/columns.hpp"
#include "storage/kernel_holds.hpp"
#include "storage/lost_ranges.hpp"
#include "transfer/selection.hpp"

#include <clsoa/detail/container.hpp>

#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

namespace clsoa::detail {

/// A container's columns on its device, and the order of everything that touches them.
class column_store {
 public:
  column_store(runtime_ptr owner, const schema& type);
  column_store(const column_store&) = delete;
  column_store& operator=(const column_store&) = delete;
  ~column_store();

  [[nodiscard]] runtime& owner() const noexcept { return *owner_; }
  [[nodiscard]] const columns& device() const noexcept { return device_; }
  [[nodiscard]] transfer_counts transfers() const noexcept { return meter_.read(); }

  /// Call before enqueueing anything on these columns: it orders the queue after any asynchronous
  /// transfer. Throws clsoa::error if that or another command has failed unreported, or if a
  /// mapping is in the way.
  void begin_use(std::span<const column_use> uses);
  [[nodiscard]] bool may_have_losses() const noexcept { return lost_->is_possible(); }
  /// Throws clsoa::error if a failure has left unknown values in what is to be read.
  void require_intact(std::span<const column_use> uses, std::size_t count) const {
    if (may_have_losses()) lost_->require_intact(uses, {0, count});
  }
  /// The commands that write these columns are enqueued. If one fails, the columns are lost.
  void wrote(std::span<const column_use> uses) noexcept {
    lost_->end(uses, lost_ranges::everything);
  }
  /// Runs `work`, which writes these records in several commands. If it throws after the first,
  /// they are lost.
  void overwrite(std::span<const column_use> uses, record_range range,
                 const std::function<void()>& work);
  [[nodiscard]] std::vector<std::size_t> lost_columns(std::size_t count) const {
    return lost_->lost_columns(count);
  }
  /// Optional: `last` is the last command since `begin_use`, so transfers need wait for no other.
  void end_use(cl_event last) noexcept;
  /// The program has a buffer, and may use it at any time.
  void expose() noexcept;
  [[nodiscard]] bool is_exposed() const noexcept { return exposed_; }
  [[nodiscard]] kernel_holds& holds() noexcept { return holds_; }
  /// Whether a buffer from elsewhere is this column's, or shares bytes with it.
  [[nodiscard]] bool shares(std::size_t column, cl_mem buffer);
  /// Throws clsoa::error if `buffer`, which the message calls `what`, shares bytes with any column.
  void require_apart(cl_mem buffer, std::string_view what);
  /// Throws clsoa::error if any column is mapped, for changes that the host makes to whole records.
  void require_unmapped();

  /// Moves the first `keep` records into new buffers for `capacity`, or throws and changes nothing.
  void reallocate(std::size_t capacity, std::size_t keep);
  /// Makes room for `count` records, growing geometrically.
  void grow(std::size_t count, std::size_t keep);
  void replace(columns buffers);
  /// Takes `count` records from `fresh`, by swapping buffers with it. Buffers that the program may
  /// hold are never handed out: they are copied into, or if too small let go.
  void exchange(columns& fresh, std::size_t count);
  /// Takes the first `count` records of a store on the same queue, as `exchange` does.
  void assign(column_store& other, std::size_t count);
  [[nodiscard]] std::unique_ptr<column_store> clone(std::size_t count);

  void fill(std::span<const std::size_t> which, record_range range, const void* record);

  /// `host` is the record at index `host_first`. Returns once the host's memory is finished with.
  void copy(direction way, const selection& what, std::span<const record_range> ranges,
            std::byte* host, std::size_t host_first, transfer_cause cause = transfer_cause::call);
  event copy_async(direction way, const selection& what, record_range range, std::byte* host);

  column_mapping map(std::size_t column, std::size_t count, bool writable);

 private:
  class async_transfer;

  struct mapping {
    std::weak_ptr<void> alive;
    bool writable = false;
  };

  void require_unmapped(std::span<const column_use> uses) const;
  void collect_background();
  void queue_behind_background();
  void set_buffers(columns buffers) noexcept;
  [[nodiscard]] command_log& log() const { return owner_->stream().log(); }
  void count_transfer(direction way, std::size_t bytes) noexcept;

  runtime_ptr owner_;
  columns device_;
  transfer_meter meter_;
  kernel_holds holds_;
  std::shared_ptr<lost_ranges> lost_;  ///< Shared with mappings, which may outlive the container.

  std::mutex mutex_;  ///< Const calls of a container may come from several threads.
  std::vector<mapping> mappings_;
  std::shared_future<void> background_;  ///< The last asynchronous transfer.
  event background_ended_;  ///< Completes even if it fails. Null once the queue waits for it.
  std::atomic<command_log::position> awaited_at_{0};  ///< When the queue last began to.
  /// None: anything on the queue may be using the columns.
  std::optional<command_log::position> last_use_;
  bool untracked_ = false;  ///< The same, for good.
  std::atomic<bool> exposed_{false};
  std::thread::id user_;
};

std::vector<column_use> uses_of(std::span<const std::size_t> which, bool reads, bool writes);
std::vector<column_use> uses_of(direction way, const selection& what);

/// Throws clsoa::error unless `range` lies within `size` records.
void require_records(std::string_view doing, const schema& type, record_range range,
                     std::size_t size);

/// Throws clsoa::error unless the container's queue is `on`.
void require_queue(const runtime& own, const runtime& on);

}  // namespace clsoa::detail
