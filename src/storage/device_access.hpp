#pragma once

#include "coherence/column_use.hpp"
#include "storage/column_store.hpp"

#include <clsoa/detail/container.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace clsoa::detail {

/// The right to enqueue commands on some of a container's columns.
///
/// Making it brings the columns up to date, and orders the queue after the container's asynchronous
/// transfers. It throws clsoa::error if a column that is to be read is lost, if a mapping is in the
/// way, or if an earlier command has failed unreported. Committing records the writes. An access
/// that is dropped without a commit has written nothing.
class device_access {
 public:
  /// The columns are those of `layout`. The container is converted to it, or if its buffers must
  /// stay, the access works on a temporary copy.
  device_access(const container& records, const runtime_ptr& on, const device_layout& layout,
                const column_uses& uses);
  /// Every column of `layout`.
  device_access(const container& records, const runtime_ptr& on, const device_layout& layout,
                access_mode mode);

  /// Whether the commands go on the container's queue, or on that of an asynchronous transfer.
  enum class queue_kind : bool { own, background };
  /// For the containers themselves, which know that the store is up to date within `range`.
  device_access(column_store& store, column_uses uses, record_range range,
                queue_kind kind = queue_kind::own);
  /// For a container that has no store yet. Its buffers are null.
  explicit device_access(const device_layout& layout) : copy_(layout) {}

  [[nodiscard]] const device_columns& columns() const noexcept {
    return copy_ ? *copy_ : store_->columns();
  }
  /// The container must have records.
  [[nodiscard]] column_store& store() const noexcept { return *store_; }
  /// In the layout of the store.
  [[nodiscard]] const column_uses& uses() const noexcept { return uses_; }
  [[nodiscard]] std::size_t known_failures() const noexcept { return known_failures_; }

  /// Whether the program has had these buffers, so that one of its own may share their bytes.
  [[nodiscard]] bool is_exposed() const noexcept { return !copy_ && store_->is_exposed(); }
  [[nodiscard]] bool shares(std::size_t column, cl_mem buffer) const;
  /// Throws clsoa::error if `buffer`, which the message calls `what`, shares bytes with a column.
  void require_apart(cl_mem buffer, std::string_view what) const;
  /// Throws clsoa::error if this works on a temporary copy, whose buffers must not be given out.
  void require_own_buffers() const;
  /// Throws clsoa::error if a command has failed. Call it before trusting what was read back.
  void confirm() const;

  /// One command has done the writing. If `last` is given, no later command uses the columns.
  void commit(const event& last = {});
  /// Calls `enqueue`, which writes in several commands, and commits. If it throws after the first
  /// command, the records that it was writing are lost.
  void commit_after(const std::function<void()>& enqueue);
  /// In place of a commit: the records that were to be written are lost.
  void lose(cl_int cause) const;
  /// Has another thread do `job`, and returns the event of that. If it fails, the records that it
  /// was writing are lost.
  event commit_in_background(const transfer& job);

 private:
  struct closer {
    void operator()(column_store* store) const noexcept { --store->open_accesses_; }
  };

  void require_intact() const;
  void note_written() const noexcept;

  std::unique_ptr<column_store, closer> store_;
  column_uses uses_;
  record_range range_;
  std::size_t known_failures_ = 0;
  const container* records_ = nullptr;
  std::optional<device_columns> copy_;
};

/// What a container's `present` columns must be ready for, so that `uses` of `wanted` can be met.
column_uses uses_in(const device_layout& present, const device_layout& wanted,
                    const column_uses& uses);

}  // namespace clsoa::detail
