#include "storage/mirrored_records.hpp"

#include "runtime/check_mode.hpp"
#include "runtime/pinning.hpp"
#include "runtime/trace.hpp"
#include "schema/host_record.hpp"
#include "transfer/batches.hpp"
#include "transfer/transfer.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>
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

mirrored_records::mirrored_records(const schema& type)
    : type_(type),
      coherence_(type.columns.size()),
      detector_(type, is_checking()),
      guard_(type.record_size()) {}

mirrored_records::~mirrored_records() {
  // No later call is left to throw it.
  if (const std::optional<std::size_t> offset = guard_.take_violation()) {
    (void)std::fprintf(stderr, "clsoa: %s\n", describe_violation(*offset).c_str());
  }
  unpin();
}

void mirrored_records::reallocate_host(std::size_t capacity) {
  const std::size_t size = type_.record_size();
  check_pointers({0, coherence_.size()}, true);
  // A guard protects whole pages. Those of a record that is aligned further are whole anyway.
  const std::size_t page = is_checking() ? page_guard::page_size() : 1;
  const std::size_t bytes = round_up(capacity * size, page);
  host_memory moved =
      capacity > 0 ? allocate_host(bytes, size * page / std::gcd(size, page)) : nullptr;
  const std::vector<record_range> held = coherence_.held_by_host();
  guard_.detach();
  if (records_) {
    for (const record_range& each : held) {
      std::memcpy(moved.get() + each.first * size, record(each.first), each.count * size);
    }
  }
  if (is_checking() && moved) guard_.attach({moved.get(), bytes});
  unpin();
  detector_.forget();
  records_ = std::move(moved);
}

void mirrored_records::copy_from(mirrored_records& other) {
  const record_range all{0, other.coherence_.size()};
  other.check_pointers(all, true);
  if (other.store_) other.disown_lost_columns();
  if (!other.held_by_kernels(all).empty() && other.records_) {
    other.refresh_host(all, transfer_cause::access);
  }
  const page_guard::opening source = other.open(all);
  coherence_state coherence = other.coherence_;
  const std::vector<record_range> held = coherence.held_by_host();

  const bool keeps_buffers = store_ && store_->holds().any() &&
                             (!other.store_ || &other.store_->owner() == &store_->owner());
  if (!keeps_buffers) {
    store_ = other.store_ ? other.store_->clone(all.count) : nullptr;
    is_exposed_ = false;
  } else if (other.store_) {
    store_->assign(*other.store_, all.count);
  }
  guard_.grant_all(permission::write);
  for (const record_range& each : held) {
    std::memcpy(record(each.first), other.record(each.first), each.count * type_.record_size());
  }
  unpin();  // The queue may have changed.
  detector_.forget();
  column_digests_.clear();
  coherence_ = std::move(coherence);
}

void mirrored_records::refresh_host(record_range range, transfer_cause cause) {
  const std::vector<pending_copy> again = held_by_kernels(range);
  const std::vector<pending_copy> copies = coherence_.copies_for_host(range);
  const bool changes = !again.empty() || !copies.empty();
  check_pointers(range, changes || detector_.has_skipped_records());
  check_columns();
  if (!changes) return;
  const page_guard::opening opened = open(range);
  copy_to_host(copies, range, cause);
  for (const pending_copy& work : again) fetch_again(work, cause);
}

void mirrored_records::copy_to_host(std::span<const pending_copy> copies, record_range range,
                                    transfer_cause cause) {
  for (const pending_copy& work : copies) {
    try {
      if (!work.fill) copy(direction::download, work, cause);
    } catch (...) {
      detector_.forget();  // Some of the records may have arrived.
      throw;
    }
    for (const record_range& each : work.ranges) {
      if (work.fill) fill_host(record(each.first), each.count, *work.fill);
      detector_.update(records(), each, coherence_);
    }
    if (!work.fill) note_columns(work.columns);
  }
  coherence_.host_refreshed(range);
}

/// What the coherence state takes to be current on the host, though a kernel that holds the buffers
/// may have written it since.
std::vector<pending_copy> mirrored_records::held_by_kernels(record_range range) {
  if (!is_exposed()) return {};
  store_->holds().verify(store_->owner().stream());
  return coherence_.current_on_both(store_->holds().written_columns(), range);
}

/// Other threads may be reading these records, so only those that have changed are written.
void mirrored_records::fetch_again(const pending_copy& work, transfer_cause cause) {
  const std::size_t size = type_.record_size();
  const selection what = selection::of_columns(type_, work.columns);
  constexpr std::size_t batch_bytes = std::size_t{16} << 20;
  std::vector<std::byte> fetched;
  for (const record_range& range : work.ranges) {
    for (const batch& each : make_batches({&range, 1}, batch_bytes / size)) {
      const record_range part = each.ranges.front();
      fetched.assign(record(part.first), record(part.end()));
      store_->copy(direction::download, what, {&part, 1}, fetched.data(), part.first, cause);
      for (std::size_t k = 0; k < part.count; ++k) {
        if (first_difference(type_, &fetched[k * size], record(part.first + k)) == nullptr)
          continue;
        std::memcpy(record(part.first + k), &fetched[k * size], size);
      }
      detector_.update(records(), part, coherence_);
    }
  }
}

void mirrored_records::host_wrote(record_range range, transfer_cause cause) {
  if (store_) store_->require_unmapped();
  check_pointers(range, detector_.has_skipped_records());
  coherence_.host_wrote(range);
  changed_by(cause);
}

void mirrored_records::lend(record_range range, permission allowed) {
  guard_.grant(range, allowed);
  if (allowed == permission::write) detector_.lend(range.first, false);
}

void mirrored_records::lend_all(std::size_t index, permission allowed) noexcept {
  guard_.grant_all(allowed);
  if (allowed == permission::write) detector_.lend(index, true);
}

void mirrored_records::fetch(std::size_t index, std::byte* out) {
  const record_range one{index, 1};
  std::vector<pending_copy> copies = coherence_.copies_for_host(one);
  check_pointers(one, !copies.empty() || detector_.has_skipped_records());
  check_columns();
  for (pending_copy& work : held_by_kernels(one)) copies.push_back(std::move(work));
  if (records_) {
    const page_guard::opening opened = open(one);
    std::memcpy(out, record(index), type_.record_size());
  } else {
    std::memset(out, 0, type_.record_size());
  }
  for (const pending_copy& work : copies) {
    if (work.fill) {
      fill_host(out, 1, *work.fill);
    } else {
      store_->copy(direction::download, selection::of_columns(type_, work.columns), work.ranges,
                   out, index, transfer_cause::one_record);
    }
  }
}

column_store& mirrored_records::refresh_device(const runtime_ptr& on,
                                               std::span<const column_use> uses) {
  const std::size_t size = coherence_.size();
  const command_log& log = on->stream().log();
  check_pointers({}, false);
  check_columns();
  // One launch may bind the vector many times, as it does for several fields.
  const bool is_new_launch = bound_at_ != log.now();
  if (is_new_launch) {
    const stale_writes found = [&] {
      const page_guard::opening opened = open({0, size});
      return detector_.check_launch(records(), coherence_);
    }();
    if (found) report(found);
  }
  if (!store_) store_ = std::make_unique<column_store>(on, type_);
  if (size > store_->device().capacity) column_digests_.clear();
  store_->grow(size, size);
  store_->begin_use(uses);
  if (store_->may_have_losses()) disown_lost_columns();

  std::vector<std::size_t> stale;
  for (const column_use& use : uses) {
    if (use.reads && !coherence_.device_is_current(use.column)) stale.push_back(use.column);
  }
  {
    const page_guard::opening opened = open({0, size});
    if (!stale.empty()) copy_to_device(stale);
    store_->require_intact(uses, size);
    detector_.watch(records(), coherence_);
  }
  guard_.limit(size, permission::read);

  for (const std::size_t column : stale) coherence_.device_refreshed(column);
  if (!stale.empty()) coherence_.compact();
  coherence_.end_binding();
  note_read_columns(uses);
  bound_at_ = log.now();
  return *store_;
}

void mirrored_records::copy_to_device(std::span<const std::size_t> stale) {
  std::vector<std::size_t> noted;
  for (const std::size_t column : stale) {
    if (column_digests_.erase(column) > 0) noted.push_back(column);
  }
  for (const pending_copy& work : coherence_.copies_for_device(stale)) {
    if (!work.fill) {
      copy(direction::upload, work, changed_by_);
      continue;
    }
    for (const record_range& each : work.ranges)
      store_->fill(work.columns, each, work.fill->data());
    if (tracer* trace = tracing()) {
      trace->filled({store_.get(), type_, store_->owner().stream(), direction::upload,
                     transfer_cause::new_records, work.columns, work.ranges, work.fill->data()});
    }
  }
  note_columns(noted);
}

/// A lost column that the host still holds is merely stale, and will be uploaded again.
void mirrored_records::disown_lost_columns() {
  for (const std::size_t column : store_->lost_columns(coherence_.size())) {
    if (!coherence_.host_can_restore(column) ||
        std::ranges::count(store_->holds().written_columns(), column) > 0) {
      continue;
    }
    const column_use replaced{column, false, true};
    store_->begin_use({&replaced, 1});
    coherence_.device_lost(column);
    store_->wrote({&replaced, 1});
  }
}

void mirrored_records::commit(std::span<const column_use> uses) noexcept {
  bound_at_.reset();
  if (store_->is_exposed()) is_exposed_ = true;
  if (std::ranges::none_of(uses, &column_use::writes)) return;
  store_->wrote(uses);
  for (const column_use& use : uses) {
    if (!use.writes) continue;
    coherence_.device_wrote(use.column);
    column_digests_.erase(use.column);
  }
  coherence_.end_binding();
  guard_.limit(coherence_.size(),
               permission::none);  // The binding has sized it, so it cannot throw.
}

void mirrored_records::shrink_device(std::size_t count) {
  column_digests_.clear();
  store_->reallocate(count, count);
}

void mirrored_records::replace_records(columns& fresh, std::size_t count) {
  coherence_state coherence(fresh.buffers.size());
  coherence.append(count);
  for (const std::size_t column : all_columns(type_)) coherence.device_wrote(column);
  coherence.end_binding();

  column_digests_.clear();
  store_->exchange(fresh, count);
  guard_.limit(coherence_.size(), permission::none);
  coherence_ = std::move(coherence);
}

void mirrored_records::copy(direction way, const pending_copy& work, transfer_cause cause) {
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

void mirrored_records::pin_if_worthwhile(const selection& what,
                                         std::span<const record_range> ranges) {
  runtime& owner = store_->owner();
  const std::size_t size = coherence_.size();
  // Pinning costs several transfers' time, so it waits for one that moves most of the records.
  const bool worthwhile = std::any_of(ranges.begin(), ranges.end(), [&](record_range each) {
    return each.count >= size / 2 && gains_from_pinning(owner, what, each.count);
  });
  if (is_checking()) return;  // A driver may touch pinned memory at any time, and it is protected.
  if (!worthwhile || (pinned_ + pinned_ / 4 >= size && find_pin(owner, records(), 1))) return;
  unpin();
  if (pin_memory(owner, records(), size * type_.record_size(), pin_term::until_trimmed))
    pinned_ = size;
}

void mirrored_records::unpin() noexcept {
  if (std::exchange(pinned_, 0) > 0) unpin_memory(records());
}

}  // namespace clsoa::detail
