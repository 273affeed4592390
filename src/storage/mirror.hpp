#pragma once

#include "coherence/ledger.hpp"
#include "coherence/sentinel.hpp"
#include "runtime/host_memory.hpp"
#include "storage/column_store.hpp"

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

namespace clsoa::detail {

/// A vector's records on the host and on the device: it does the chores that the ledger sets.
/// Either copy is allocated only when it is needed. Callers lock it wherever threads may meet.
class mirror {
 public:
  explicit mirror(const schema& type) : type_(type), history_(type.columns.size()) {}
  mirror(const mirror&) = delete;
  mirror& operator=(const mirror&) = delete;
  ~mirror() { unpin(); }

  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  [[nodiscard]] ledger& history() noexcept { return history_; }
  [[nodiscard]] std::byte* records() const noexcept { return records_.get(); }
  [[nodiscard]] std::byte* record(std::size_t index) const noexcept {
    return records() + index * type_.record_size();
  }
  [[nodiscard]] column_store* store() const noexcept { return store_.get(); }

  /// Moves the host's records into memory for `capacity`.
  void reallocate_host(std::size_t capacity);

  /// Takes on the other's state without a transfer. If that has host records, this must have room.
  void copy_from(mirror& other);

  /// The host's memory must exist.
  void refresh_host(record_range range, transfer_cause cause);
  /// Call before writing: it throws if a mapping would then miss the change, or undo it.
  void host_wrote(record_range range, transfer_cause cause);
  /// What the next upload will be put down to.
  void changed_by(transfer_cause cause) noexcept { changed_by_ = cause; }
  /// The program now has a reference that can write, most likely to this record.
  void lend(std::size_t index) noexcept { lent_ = index; }
  void fetch(std::size_t index, std::byte* out);

  column_store& refresh_device(const runtime_ptr& on, std::span<const column_use> uses);
  void device_wrote(std::span<const column_use> uses) noexcept;

 private:
  void copy(direction way, const chore& work, transfer_cause cause);
  void disown_lost_columns();
  void pin_if_worthwhile(const selection& what, std::span<const record_range> ranges);
  void unpin() noexcept;

  const schema& type_;
  std::mutex mutex_;
  ledger history_;
  sentinel sentinel_;
  std::optional<std::size_t> lent_;
  transfer_cause changed_by_ = transfer_cause::new_records;
  host_memory records_;
  std::size_t pinned_ = 0;  ///< Records, from the first.
  std::unique_ptr<column_store> store_;
};

/// Writes `count` copies of a record.
void fill_host(std::byte* records, std::size_t count, std::span<const std::byte> record);

}  // namespace clsoa::detail
