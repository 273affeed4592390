#include "storage/device_access.hpp"

#include "schema/text.hpp"
#include "storage/foreign_buffer.hpp"
#include "transfer/device_convert.hpp"

#include <utility>

namespace clsoa::detail {

column_uses uses_in(const device_layout& present, const device_layout& wanted,
                    const column_uses& uses) {
  if (&present == &wanted) return uses;
  return {present.all_columns(), uses.any_write() ? access_mode::write : access_mode::read};
}

device_access::device_access(column_store& store, column_uses uses, record_range range,
                             queue_kind kind)
    : store_(&store), uses_(std::move(uses)), range_(range) {
  ++store.open_accesses_;
  command_log& log = store.owner().stream().log();
  known_failures_ = log.reported();
  log.throttle();
  store.mappings().require_unmapped(store.layout(), uses_);
  store.order().report_failure();
  if (kind == queue_kind::own) store.order().before_commands();
  require_intact();
}

device_access::device_access(const container& records, const runtime_ptr& on,
                             const device_layout& layout, const column_uses& uses)
    : device_access(records.open_columns(on, layout, uses)) {
  records_ = &records;
  if (!store_ || &store_->layout() == &layout) return;
  copy_ = allocate_columns(*on, layout, records.size());
  copy_records(*on, store_->columns(), *copy_, records.size());
  on->retire(copy_->bytes());
  if (tracer* trace = tracing()) {
    trace->converted(&store_->meter(), store_->layout(), layout, records.size());
  }
}

device_access::device_access(const container& records, const runtime_ptr& on,
                             const device_layout& layout, access_mode mode)
    : device_access(records, on, layout, column_uses(layout.all_columns(), mode)) {}

void device_access::require_intact() const {
  for (const column_use& use : uses_) {
    const cl_int cause = use.reads() ? store_->lost()->cause(use.column, range_) : CL_SUCCESS;
    if (cause == CL_SUCCESS) continue;
    throw error(concat(store_->layout().column_name(use.column),
                       " was lost when a kernel or transfer failed with ", status_name(cause),
                       "; replace the records, as assign, upload, fill and clear do"),
                cause);
  }
}

bool device_access::shares(std::size_t column, cl_mem buffer) const {
  return is_exposed() && buffer != nullptr && overlap(columns()[column], buffer);
}

void device_access::require_apart(cl_mem buffer, std::string_view what) const {
  for (const column_use& use : uses_) {
    if (!shares(use.column, buffer)) continue;
    throw error(concat(what, " overlaps the column of ", store_->layout().column_name(use.column),
                       ", so records would be overwritten before they are read; use a copy"));
  }
}

void device_access::require_own_buffers() const {
  if (!store_ || !copy_) return;
  throw error(concat("the container is in use in the layout ", in_quotes(store_->layout().text),
                     ", so it has no buffer to give in the layout ",
                     in_quotes(copy_->layout->text)));
}

void device_access::confirm() const {
  store_->owner().stream().confirm(known_failures_);
  require_intact();
}

void device_access::note_written() const noexcept {
  // Whatever was lost beyond a container's last record will be written before it is used again.
  store_->lost()->written(uses_, records_ != nullptr ? lost_ranges::everything : range_,
                          store_->owner().stream().log().now(), known_failures_);
  if (records_ != nullptr) records_->columns_written(uses_);
}

void device_access::commit(const event& last) {
  if (!store_) return;
  if (copy_ && uses_.any_write()) {
    const device_columns written = *std::exchange(copy_, std::nullopt);
    return commit_after(
        [&] { copy_records(store_->owner(), written, store_->columns(), range_.count); });
  }
  note_written();
  store_->order().after_commands(last);
}

void device_access::commit_after(const std::function<void()>& enqueue) {
  const command_log& log = store_->owner().stream().log();
  const queue_position before = log.now();
  try {
    enqueue();
  } catch (...) {
    if (log.now() == before || copy_) throw;
    lose(status_of(std::current_exception()));
    throw;
  }
  commit();
}

void device_access::lose(cl_int cause) const {
  if (!store_) return;
  note_written();
  store_->lost()->lose(uses_, range_, cause);
}

event device_access::commit_in_background(const transfer& job) {
  return store_->order().post(
      job, known_failures_, [this] { note_written(); },
      [lost = store_->lost(), uses = uses_, range = range_](cl_int cause) {
        lost->lose(uses, range, cause);
      });
}

}  // namespace clsoa::detail
