// The members of mirrored_records that catch the program using a pointer or buffer that it should
// not.

#include "runtime/check_mode.hpp"
#include "schema/host_record.hpp"
#include "schema/text.hpp"
#include "storage/mirrored_records.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail {
namespace {

constexpr std::string_view through_kept_pointer =
    " through a reference, pointer or iterator kept from before the soa_vector was bound to a "
    "kernel, which invalidates them. ";

}  // namespace

void mirrored_records::report(const stale_writes& found) {
  if (!found.blocks.empty()) {
    // A hash cannot undo a write, so the host takes these records over as they now are.
    const record_range changed = hull(found.blocks);
    copy_to_host(coherence_.copies_for_host(changed), changed, transfer_cause::range);
    coherence_.host_wrote(changed);
  }
  if (found.undone) {
    throw error(concat(type_.display_name(*found.undone->leaf), " of record ", found.undone->record,
                       " was written", through_kept_pointer,
                       "The write has been undone; index the vector again after each launch"));
  }
  throw error(concat("one of records ", found.blocks.front().first, " to ",
                     found.blocks.front().end() - 1, " of ", type_.display_name(), " was written",
                     through_kept_pointer,
                     "Index the vector again after each launch; CLSOA_CHECK=1 names the field"));
}

std::string mirrored_records::describe_violation(std::size_t offset) const {
  const std::size_t size = type_.record_size();
  return concat(type_.display_name(field_holding(type_, offset % size)), " of record ",
                offset / size, " was read or written", through_kept_pointer,
                "Index the vector again after each launch");
}

/// Throws clsoa::error if the guard has noted a violation, or if `compares` and a record of `range`
/// has changed.
void mirrored_records::check_pointers(record_range range, bool compares) {
  const std::optional<std::size_t> violation = guard_.take_violation();
  if (!violation && !compares) return;
  if (violation) range = {0, coherence_.size()};
  const page_guard::opening opened = open(range);
  if (const stale_writes found = detector_.check(records(), range, coherence_)) report(found);
  if (violation) throw error(describe_violation(*violation));
}

/// The host now holds some records of these columns, so it would miss a write to them.
void mirrored_records::note_columns(std::span<const std::size_t> which) {
  if (!is_checking() || !store_->is_exposed()) return;
  if (is_pending(store_->owner().last_awaited())) return say_unchecked_behind_event();
  for (const std::size_t column : which) {
    column_digests_[column] = digest_column(store_->owner().stream(), store_->columns(), column);
  }
}

void mirrored_records::note_read_columns(const column_uses& uses) {
  if (!is_checking()) return;
  for (const column_use& use : uses) {
    if (use.writes() || column_digests_.contains(use.column)) continue;
    if (coherence_.host_can_restore(use.column)) note_columns({&use.column, 1});
  }
}

void mirrored_records::check_columns() {
  if (column_digests_.empty()) return;
  if (is_pending(store_->owner().last_awaited())) return say_unchecked_behind_event();
  // Writes to the columns that set_args gave away are expected, and fetched.
  for (const std::size_t column : store_->holds().written_columns()) column_digests_.erase(column);
  for (auto& [column, digest] : column_digests_) {
    const std::size_t found = digest_column(store_->owner().stream(), store_->columns(), column);
    if (std::exchange(digest, found) == found) continue;
    throw error(concat(layout_->column_name(column),
                       " was written through a buffer() kept from before a readback, so the host's "
                       "records lack that write; call buffer() again before each use"));
  }
}

}  // namespace clsoa::detail
