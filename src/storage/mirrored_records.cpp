#include "storage/mirrored_records.hpp"

#include "coherence/ranges.hpp"
#include "layout/grouped_layout.hpp"
#include "runtime/check_mode.hpp"
#include "runtime/pinning.hpp"
#include "runtime/trace.hpp"
#include "schema/host_record.hpp"
#include "storage/column_transfers.hpp"
#include "transfer/batches.hpp"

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
      layout_(&traits_layout(type)),
      coherence_(layout_->columns.size()),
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
  const std::size_t page = is_checking() ? page_size() : 1;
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
  if (other.store_) other.mark_lost_columns_stale();
  if (!other.held_by_kernels(all).empty() && other.records_) {
    other.refresh_host(all, transfer_cause::access);
  }
  const page_guard::opening source = other.open(all);
  coherence_state coherence = other.coherence_;
  const std::vector<record_range> held = coherence.held_by_host();

  const bool keeps_buffers =
      holds_buffers() && (!other.store_ || &other.store_->owner() == &store_->owner());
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
  layout_ = other.layout_;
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
  const selection what = selection::of_columns(*layout_, work.columns);
  constexpr std::size_t batch_bytes = std::size_t{16} << 20;
  std::vector<std::byte> fetched;
  for (const record_range& range : work.ranges) {
    for (const batch& each : make_batches({&range, 1}, batch_bytes / size)) {
      const record_range part = each.ranges.front();
      fetched.assign(record(part.first), record(part.end()));
      download_into(fetched.data(), part.first, what, {&part, 1}, cause);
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
  if (store_ && store_->mappings().any()) {
    store_->mappings().require_unmapped(*layout_, {layout_->all_columns(), access_mode::write});
  }
  check_pointers(range, detector_.has_skipped_records());
  coherence_.host_wrote(range);
  changed_by(cause);
}

void mirrored_records::hand_out(record_range range, permission allowed) {
  guard_.grant(range, allowed);
  if (allowed == permission::write) detector_.hand_out(range.first, false);
}

void mirrored_records::hand_out_all(std::size_t index, permission allowed) noexcept {
  guard_.grant_all(allowed);
  if (allowed == permission::write) detector_.hand_out(index, true);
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
      download_into(out, index, selection::of_columns(*layout_, work.columns), work.ranges,
                    transfer_cause::one_record);
    }
  }
}

device_access mirrored_records::open_device(const runtime_ptr& on, const device_layout& wanted,
                                            const column_uses& uses) {
  check_pointers({}, false);
  check_columns();
  // One launch may bind the vector many times, as it does for several fields.
  if (bound_at_ != on->stream().log().now()) {
    const stale_writes found = [&] {
      const page_guard::opening opened = open({0, coherence_.size()});
      return detector_.check_launch(records(), coherence_);
    }();
    if (found) report(found);
  }
  change_layout(on, wanted);
  return refresh_device(on, uses_in(*layout_, wanted, uses));
}

void mirrored_records::change_layout(const runtime_ptr& on, const device_layout& wanted) {
  const device_layout& next = store_ ? store_->reachable_layout(wanted) : wanted;
  if (&next == layout_) return;
  // If the host has every record, and some would have to be uploaded anyway, they all are.
  const std::vector<std::size_t> all = layout_->all_columns();
  const auto is_on_host = [&](std::size_t column) { return coherence_.host_can_restore(column); };
  const auto is_on_device = [&](std::size_t column) {
    return coherence_.device_is_current(column);
  };
  const bool converts = store_ && (store_->is_exposed() || !std::ranges::all_of(all, is_on_host) ||
                                   std::ranges::all_of(all, is_on_device));
  if (converts) refresh_device(on, {all, access_mode::read});
  coherence_state coherence = coherence_.with_columns(next.columns.size(), converts);
  if (store_) store_->convert(next, converts ? coherence_.size() : 0);
  layout_ = &next;
  coherence_ = std::move(coherence);
}

device_access mirrored_records::refresh_device(const runtime_ptr& on, const column_uses& uses) {
  const record_range all{0, coherence_.size()};
  if (!store_) store_ = std::make_unique<column_store>(on, *layout_);
  if (all.count > store_->capacity()) column_digests_.clear();
  store_->grow(all.count, all.count);
  mark_lost_columns_stale();

  std::vector<std::size_t> stale;
  for (const column_use& use : uses) {
    if (use.reads() && !coherence_.device_is_current(use.column)) stale.push_back(use.column);
  }
  device_access access = [&] {
    const page_guard::opening opened = open(all);
    if (!stale.empty()) copy_to_device(stale);
    device_access made(*store_, uses, all);
    detector_.watch(records(), coherence_);
    return made;
  }();
  guard_.limit(all.count, permission::read);

  for (const std::size_t column : stale) coherence_.device_refreshed(column);
  if (!stale.empty()) coherence_.compact();
  coherence_.end_binding();
  note_read_columns(uses);
  bound_at_ = on->stream().log().now();
  return access;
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
    for (const record_range& each : work.ranges) {
      device_access access(*store_, {work.columns, access_mode::overwrite}, each);
      fill(access, each, work.fill->data());
      access.commit();
    }
    if (tracer* trace = tracing()) {
      trace->filled({&store_->meter(), *layout_, store_->owner().stream(), direction::upload,
                     transfer_cause::new_records, work.columns, work.ranges, work.fill->data()});
    }
  }
  note_columns(noted);
}

/// A lost column that the host still holds is merely stale, and will be uploaded again.
void mirrored_records::mark_lost_columns_stale() {
  for (std::size_t column = 0; column < layout_->columns.size(); ++column) {
    if (store_->lost()->cause(column, {0, coherence_.size()}) == CL_SUCCESS ||
        !coherence_.host_can_restore(column) ||
        std::ranges::count(store_->holds().written_columns(), column) > 0) {
      continue;
    }
    device_access(*store_, {{column, access_mode::overwrite}}, lost_ranges::everything).commit();
    coherence_.device_lost(column);
  }
}

void mirrored_records::device_wrote(const column_uses& uses) noexcept {
  bound_at_.reset();
  if (store_->is_exposed()) is_exposed_ = true;
  if (!uses.any_write()) return;
  for (const column_use& use : uses) {
    if (!use.writes()) continue;
    coherence_.device_wrote(use.column);
    column_digests_.erase(use.column);
  }
  coherence_.end_binding();
  // The binding has sized the guard, so this cannot throw.
  guard_.limit(coherence_.size(), permission::none);
}

void mirrored_records::shrink_device(std::size_t count) {
  column_digests_.clear();
  store_->reallocate(count, count);
}

void mirrored_records::replace_records(device_columns& fresh, std::size_t count) {
  const bool keeps_buffers = store_->keeps_buffers_for(count);
  if (keeps_buffers) change_layout(store_->shared_owner(), *fresh.layout);
  const device_layout& next = keeps_buffers ? *layout_ : *fresh.layout;
  coherence_state coherence(next.columns.size());
  coherence.append(count);
  for (const std::size_t column : next.all_columns()) coherence.device_wrote(column);
  coherence.end_binding();

  column_digests_.clear();
  store_->exchange(fresh, count);
  guard_.limit(coherence_.size(), permission::none);
  layout_ = &next;
  coherence_ = std::move(coherence);
}

/// `to` is the record at index `first`.
void mirrored_records::download_into(std::byte* to, std::size_t first, const selection& what,
                                     std::span<const record_range> ranges, transfer_cause cause) {
  download({*store_, uses_of(direction::download, what), hull(ranges)}, what,
           {to, first, ranges, cause});
}

void mirrored_records::copy(direction way, const pending_copy& work, transfer_cause cause) {
  const selection what = selection::of_columns(*layout_, work.columns);
  pin_if_worthwhile(what, work.ranges);
  // Records added since pinning go their own way, so that they do not slow the rest.
  std::vector<record_range> ranges;
  for (const record_range& each : work.ranges) {
    const std::size_t middle = std::clamp(pinned_, each.first, each.end());
    if (middle > each.first) ranges.push_back({each.first, middle - each.first});
    if (middle < each.end()) ranges.push_back({middle, each.end() - middle});
  }
  if (way == direction::download) return download_into(records(), 0, what, ranges, cause);
  // A failed upload loses nothing, since its records are still stale and will be uploaded again.
  device_access access(*store_, uses_of(way, what), work.ranges.front());
  perform(transfer_for(access, way, what, {records(), 0, ranges, cause}), store_->owner());
  access.commit();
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
