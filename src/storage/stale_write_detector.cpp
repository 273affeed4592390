#include "storage/stale_write_detector.hpp"

#include "coherence/ranges.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail {
namespace {

constexpr std::size_t thorough_launches = 4;

// Copying and comparing at this rate takes about half a percent of the program's time.
constexpr std::size_t window_bytes_per_microsecond = 10;
constexpr std::size_t smallest_window = std::size_t{4} << 10;
constexpr std::size_t largest_window = std::size_t{256} << 10;

/// Records that the coherence state knows to be written are not even read, since another thread may
/// be writing them.
void undo_into(stale_writes& found, const record_snapshot& copies, std::byte* records,
               record_range range, const coherence_state& coherence) {
  coherence.for_each_unwritten(intersection(range, copies.range()), [&](record_range part) {
    const std::optional<changed_field> undone = copies.undo_changes(records, part);
    if (!found.undone) found.undone = undone;
  });
}

}  // namespace

bool stale_write_detector::decaying_budget::spend() noexcept {
  if (++occasions_ < next_) return false;
  next_ *= occasions_ == 1 ? 2 : 8;
  return true;
}

stale_write_detector::stale_write_detector(const schema& type, bool is_exact)
    : record_size_(type.record_size()),
      is_exact_(is_exact),
      wanted_copy_(type),
      copies_(type),
      digests_(record_size_) {}

bool stale_write_detector::is_copied_whole(std::size_t count) const noexcept {
  return is_exact_ || count * record_size_ <= small_vector;
}

void stale_write_detector::hand_out(std::size_t index, bool reaches_all) noexcept {
  wanted_ = index;
  is_new_pointer_ = true;
  reaches_all_ = reaches_all_ || reaches_all;
}

void stale_write_detector::forget() noexcept {
  wanted_copy_.clear();
  copies_.clear();
  digests_.clear();
  has_skipped_ = false;
}

stale_writes stale_write_detector::check_launch(std::byte* records,
                                                const coherence_state& coherence,
                                                clock::time_point (*now)()) {
  if (!wanted_ || records == nullptr) return {};
  ++launches_;
  const record_range all{0, coherence.size()};
  if (is_thorough_ || is_exact_ || all.count * record_size_ <= tiny_vector) {
    return check(records, all, coherence);
  }
  stale_writes found = move_window(records, coherence, now());
  undo_into(found, wanted_copy_, records, all, coherence);
  has_skipped_ = is_copied_whole(all.count);
  return found;
}

/// The window grows with the time since it last moved, so that its cost is a fixed share of the
/// program's time whether frames take microseconds or seconds.
stale_writes stale_write_detector::move_window(std::byte* records, const coherence_state& coherence,
                                               clock::time_point now) {
  const auto elapsed = std::chrono::duration_cast<std::chrono::microseconds>(now - window_moved_);
  const std::size_t bytes = std::min(
      static_cast<std::size_t>(elapsed.count()) * window_bytes_per_microsecond, largest_window);
  if (bytes < std::clamp(record_size_, smallest_window, largest_window)) return {};

  const std::size_t size = coherence.size();
  const bool is_whole = is_copied_whole(size);
  window_ =
      intersection({window_.end() < size ? window_.end() : 0, bytes / record_size_ + 1}, {0, size});
  window_moved_ = now;
  stale_writes found;
  undo_into(found, copies_, records, is_whole ? window_ : copies_.range(), coherence);
  if (!is_whole) copies_.cover(records, window_);
  return found;
}

/// A program that takes a pointer before every launch soon spends the first budget. The second is
/// then still there for the pointer that it keeps.
void stale_write_detector::choose_thoroughness(std::size_t count) {
  if (std::exchange(is_new_pointer_, false)) {
    launches_ = 1;
    // Comparing a small vector costs less than the upload that such a pointer causes anyway.
    const bool is_cheap = std::exchange(reaches_all_, false) && is_copied_whole(count);
    is_thorough_ = is_cheap || from_first_launch_.spend();
  } else if (launches_ == 2 && !is_thorough_) {
    is_thorough_ = from_second_launch_.spend();
  } else if (launches_ >= thorough_launches) {
    is_thorough_ = false;
  }
}

void stale_write_detector::watch(const std::byte* records, const coherence_state& coherence) {
  if (!wanted_ || records == nullptr) return;
  const record_range all{0, coherence.size()};
  choose_thoroughness(all.count);
  const bool is_whole = is_copied_whole(all.count);
  const bool is_hashed = is_thorough_ && !is_whole;
  if (!is_hashed) digests_.clear();
  digests_.truncate(all.count);
  for (const record_range written : coherence.written_since_binding()) {
    wanted_copy_.update(records, written);
    copies_.update(records, written);
    digests_.update(records, digests_.widen(written));
  }
  wanted_copy_.cover(records, intersection({*wanted_, 1}, all));
  copies_.cover(records, is_whole ? all : intersection(copies_.range(), all));
  if (is_hashed && digests_.empty()) digests_.take(records, all.count);
}

stale_writes stale_write_detector::check(std::byte* records, record_range range,
                                         const coherence_state& coherence) {
  stale_writes found;
  undo_into(found, wanted_copy_, records, range, coherence);
  undo_into(found, copies_, records, range, coherence);
  coherence.for_each_unwritten(digests_.widen(range), [&](record_range part) {
    const std::vector<record_range> changed = digests_.changes(records, part);
    found.blocks.insert(found.blocks.end(), changed.begin(), changed.end());
  });
  if (!found.blocks.empty()) digests_.clear();
  if (range.count == coherence.size()) has_skipped_ = false;
  return found;
}

void stale_write_detector::update(const std::byte* records, record_range range,
                                  const coherence_state& coherence) {
  wanted_copy_.update(records, range);
  copies_.update(records, range);
  coherence.for_each_unwritten(digests_.widen(range),
                               [&](record_range part) { digests_.update(records, part); });
}

}  // namespace clsoa::detail
