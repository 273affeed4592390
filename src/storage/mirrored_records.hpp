#pragma once

#include "coherence/coherence_state.hpp"
#include "runtime/host_memory.hpp"
#include "storage/device_access.hpp"
#include "storage/page_guard.hpp"
#include "storage/stale_write_detector.hpp"

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

namespace clsoa::detail {

/// A vector's records on the host and on the device. It makes the copies that the coherence state
/// asks for, and allocates either side only when it is needed. Callers lock it wherever threads may
/// meet.
class mirrored_records {
 public:
  explicit mirrored_records(const schema& type);
  mirrored_records(const mirrored_records&) = delete;
  mirrored_records& operator=(const mirrored_records&) = delete;
  ~mirrored_records();

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  [[nodiscard]] coherence_state& coherence() noexcept { return coherence_; }
  [[nodiscard]] std::byte* records() const noexcept { return records_.get(); }
  [[nodiscard]] std::byte* record(std::size_t index) const noexcept {
    return records() + index * type_.record_size();
  }
  [[nodiscard]] const device_layout& layout() const noexcept { return *layout_; }
  [[nodiscard]] column_store* store() const noexcept { return store_.get(); }

  /// Moves the host's records into memory for `capacity`.
  void reallocate_host(std::size_t capacity);

  /// Takes on the other's state without a transfer. If that has host records, this must have room.
  void copy_from(mirrored_records& other);

  /// The host's memory must exist.
  void refresh_host(record_range range, transfer_cause cause);
  /// Call before writing: it throws if a mapping would then miss the change, or undo it.
  void host_wrote(record_range range, transfer_cause cause);
  /// What the next upload will be put down to.
  void changed_by(transfer_cause cause) noexcept { changed_by_ = cause; }
  void fetch(std::size_t index, std::byte* out);

  /// The program now has a pointer to these records, which it must not use to reach others.
  void hand_out(record_range range, permission allowed);
  /// The program now has a pointer that can reach every record, and most likely wants this one.
  void hand_out_all(std::size_t index, permission allowed) noexcept;
  /// The library may reach these records until the end of the scope.
  [[nodiscard]] page_guard::opening open(record_range range) const noexcept {
    return guard_.open(range);
  }
  /// True if the host's next access must look for stale writes, though it needs no readback.
  [[nodiscard]] bool has_skipped_checks() const noexcept { return detector_.has_skipped_records(); }
  /// Throws clsoa::error if that search finds one.
  void check_skipped_records() { check_pointers({0, coherence_.size()}, has_skipped_checks()); }
  /// True once the program has had a buffer, which it may write unseen. It needs no lock.
  [[nodiscard]] bool is_exposed() const noexcept { return is_exposed_; }

  /// Whether `set_args` has given the present buffers to a kernel.
  [[nodiscard]] bool holds_buffers() const { return store_ && store_->holds().any(); }

  /// Does what `container::open_columns` describes.
  device_access open_device(const runtime_ptr& on, const device_layout& wanted,
                            const column_uses& uses);
  /// The commands of an access from `open_device` are enqueued.
  void device_wrote(const column_uses& uses) noexcept;
  void shrink_device(std::size_t count);
  /// Takes `count` records from `fresh`, as `column_store::exchange` does.
  void replace_records(device_columns& fresh, std::size_t count);

 private:
  void change_layout(const runtime_ptr& on, const device_layout& wanted);
  device_access refresh_device(const runtime_ptr& on, const column_uses& uses);
  void download_into(std::byte* to, std::size_t first, const selection& what,
                     std::span<const record_range> ranges, transfer_cause cause);
  void copy(direction way, const pending_copy& work, transfer_cause cause);
  void copy_to_host(std::span<const pending_copy> copies, record_range range, transfer_cause cause);
  void copy_to_device(std::span<const std::size_t> stale);
  [[nodiscard]] std::vector<pending_copy> held_by_kernels(record_range range);
  void fetch_again(const pending_copy& work, transfer_cause cause);
  void mark_lost_columns_stale();

  void report(const stale_writes& found);
  void check_pointers(record_range range, bool compares);
  [[nodiscard]] std::string describe_violation(std::size_t offset) const;
  void note_columns(std::span<const std::size_t> which);
  void note_read_columns(const column_uses& uses);
  void check_columns();

  void pin_if_worthwhile(const selection& what, std::span<const record_range> ranges);
  void unpin() noexcept;

  const schema& type_;
  const device_layout* layout_;
  std::mutex mutex_;
  coherence_state coherence_;
  stale_write_detector detector_;
  /// Where the queue stood after the last binding, until its launch is committed.
  std::optional<queue_position> bound_at_;
  /// Under CLSOA_CHECK: hashes of the columns that the program holds, but should not be writing.
  std::map<std::size_t, std::size_t> column_digests_;
  transfer_cause changed_by_ = transfer_cause::new_records;
  host_memory records_;
  page_guard guard_;        ///< It is attached only under CLSOA_CHECK.
  std::size_t pinned_ = 0;  ///< Records, from the first.
  std::unique_ptr<column_store> store_;
  std::atomic<bool> is_exposed_{false};
};

/// Writes `count` copies of a record.
void fill_host(std::byte* records, std::size_t count, std::span<const std::byte> record);

}  // namespace clsoa::detail
