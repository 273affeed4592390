#include "storage/mirror.hpp"

#include "runtime/environment.hpp"
#include "runtime/pinning.hpp"
#include "runtime/scope_exit.hpp"
#include "runtime/trace.hpp"
#include "transfer/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clsoa::detail {

void fill_host(std::byte* records, std::size_t count, std::span<const std::byte> record) {
  if (count == 0) return;
  std::memcpy(records, record.data(), record.size());
  // The source doubles only while it fits the cache.
  const std::size_t most = std::max<std::size_t>((16 << 10) / record.size(), 1);
  for (std::size_t done = 1; done < count;) {
    const std::size_t more = std::min({done, most, count - done});
    std::memcpy(records + done * record.size(), records, more * record.size());
    done += more;
  }
}

void mirror::reallocate_host(std::size_t capacity) {
  const std::size_t size = type_.record_size();
  sentinel_.verify(records(), {0, history_.size()}, history_);
  host_memory moved = capacity > 0 ? allocate_host(capacity * size, size) : nullptr;
  if (records_) {
    for (const record_range& held : history_.held_by_host()) {
      std::memcpy(moved.get() + held.first * size, record(held.first), held.count * size);
    }
  }
  unpin();
  sentinel_.stop();
  records_ = std::move(moved);
}

void mirror::copy_from(mirror& other) {
  other.sentinel_.verify(other.records(), {0, other.history_.size()}, other.history_);
  if (other.store_) other.disown_lost_columns();
  ledger history = other.history_;
  const std::vector<record_range> held = history.held_by_host();
  std::unique_ptr<column_store> store =
      other.store_ ? other.store_->clone(history.size()) : nullptr;

  for (const record_range& each : held) {
    std::memcpy(record(each.first), other.record(each.first), each.count * type_.record_size());
  }
  unpin();  // The queue may have changed.
  sentinel_.stop();
  history_ = std::move(history);
  store_ = std::move(store);
}

void mirror::refresh_host(record_range range, transfer_cause cause) {
  const std::vector<chore> chores = history_.host_chores(range);
  // Only stale records are looked at: another thread may be writing the others.
  for (const chore& work : chores) {
    for (const record_range& each : work.ranges) sentinel_.verify(records(), each, history_);
  }
  if (chores.empty()) return;
  for (const chore& work : chores) {
    const scope_exit even_on_failure([&] {
      for (const record_range& each : work.ranges) sentinel_.refresh(records(), each);
    });
    if (!work.fill) {
      copy(direction::download, work, cause);
      continue;
    }
    for (const record_range& each : work.ranges)
      fill_host(record(each.first), each.count, *work.fill);
  }
  history_.host_refreshed(range);
}

void mirror::host_wrote(record_range range, transfer_cause cause) {
  if (store_) store_->require_unmapped();
  history_.host_wrote(range);
  changed_by(cause);
}

void mirror::fetch(std::size_t index, std::byte* out) {
  const std::size_t size = type_.record_size();
  sentinel_.verify(records(), {index, 1}, history_);
  if (records_) {
    std::memcpy(out, record(index), size);
  } else {
    std::memset(out, 0, size);
  }
  for (const chore& work : history_.host_chores({index, 1})) {
    if (work.fill) {
      fill_host(out, 1, *work.fill);
    } else {
      store_->copy(direction::download, selection::of_columns(type_, work.columns), work.ranges,
                   out, index, transfer_cause::one_record);
    }
  }
}

column_store& mirror::refresh_device(const runtime_ptr& on, std::span<const column_use> uses) {
  const std::size_t size = history_.size();
  sentinel_.truncate(size);
  sentinel_.verify(records(), {0, size}, history_);
  if (!store_) store_ = std::make_unique<column_store>(on, type_);
  store_->grow(size, size);
  store_->begin_use(uses);
  if (store_->may_have_losses()) disown_lost_columns();

  std::vector<std::size_t> stale;
  for (const column_use& use : uses) {
    if (use.reads && !history_.device_is_current(use.column)) stale.push_back(use.column);
  }
  if (!stale.empty()) {
    for (const chore& work : history_.device_chores(stale)) {
      if (!work.fill) {
        copy(direction::upload, work, changed_by_);
        continue;
      }
      for (const record_range& each : work.ranges)
        store_->fill(work.columns, each, work.fill->data());
      if (tracer* trace = tracing()) {
        trace->filled({store_.get(), type_, on->stream(), direction::upload,
                       transfer_cause::new_records, work.columns, work.ranges, work.fill->data()});
      }
    }
  }
  store_->require_intact(uses, size);
  if (lent_ && records_ && history_.any_written_since_binding()) {
    static const bool everything = environment_flag("CLSOA_CHECK");
    sentinel_.watch(type_, records(), size, *lent_, everything);
  }

  for (const std::size_t column : stale) history_.device_refreshed(column);
  if (!stale.empty()) history_.compact();
  history_.end_binding();
  return *store_;
}

/// A lost column that the host still holds is merely stale, and will be uploaded again.
void mirror::disown_lost_columns() {
  for (const std::size_t column : store_->lost_columns(history_.size())) {
    if (!history_.host_can_restore(column)) continue;
    const column_use replaced{column, false, true};
    store_->begin_use({&replaced, 1});
    history_.device_lost(column);
    store_->wrote({&replaced, 1});
  }
}

void mirror::device_wrote(std::span<const column_use> uses) noexcept {
  store_->wrote(uses);
  for (const column_use& use : uses) {
    if (use.writes) history_.device_wrote(use.column);
  }
  history_.end_binding();
}

void mirror::copy(direction way, const chore& work, transfer_cause cause) {
  const selection what = selection::of_columns(type_, work.columns);
  pin_if_worthwhile(what, work.ranges);
  // Records added since pinning go their own way, so that they do not slow the rest.
  std::vector<record_range> ranges;
  for (const record_range& each : work.ranges) {
    const std::size_t middle = std::clamp(pinned_, each.first, each.end());
    if (middle > each.first) ranges.push_back({each.first, middle - each.first});
    if (middle < each.end()) ranges.push_back({middle, each.end() - middle});
  }
  store_->copy(way, what, ranges, records(), 0, cause);
}

void mirror::pin_if_worthwhile(const selection& what, std::span<const record_range> ranges) {
  runtime& owner = store_->owner();
  const std::size_t size = history_.size();
  // Pinning costs several transfers' time, so it waits for one that moves most of the records.
  const bool worthwhile = std::any_of(ranges.begin(), ranges.end(), [&](record_range each) {
    return each.count >= size / 2 && gains_from_pinning(owner, what, each.count);
  });
  if (!worthwhile || (pinned_ + pinned_ / 4 >= size && find_pin(owner, records(), 1))) return;
  unpin();
  if (pin_memory(owner, records(), size * type_.record_size(), pin_term::until_trimmed))
    pinned_ = size;
}

void mirror::unpin() noexcept {
  if (std::exchange(pinned_, 0) > 0) unpin_memory(records());
}

}  // namespace clsoa::detail
