#include "coherence/coherence_state.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace clsoa::detail {
namespace {

/// A pass over this many runs costs nothing.
constexpr std::size_t few_runs = 16;

void add_range(std::vector<record_range>& ranges, record_range range) {
  if (!ranges.empty() && ranges.back().end() == range.first) {
    ranges.back().count += range.count;
  } else {
    ranges.push_back(range);
  }
}

/// Groups ranges into one pending_copy for each set of columns and fill value.
class copy_list {
 public:
  void add(const std::vector<std::size_t>& columns, const fill_value& fill, record_range range) {
    if (columns.empty()) return;
    const auto [entry, is_new] = index_.try_emplace({columns, fill.get()}, copies_.size());
    if (is_new) copies_.push_back({columns, {}, fill});
    add_range(copies_[entry->second].ranges, range);
  }

  std::vector<pending_copy> take() { return std::move(copies_); }

 private:
  std::map<std::pair<std::vector<std::size_t>, const void*>, std::size_t> index_;
  std::vector<pending_copy> copies_;
};

}  // namespace

template <class Change>
void coherence_state::update(record_range range, Change change) {
  if (range.count == 0) return;
  // Only splitting can throw, and it changes no record's state.
  const auto last = split_at(range.end());
  const auto first = split_at(range.first);
  for (auto each = first; each != last; ++each) change(each->second);
  merge(first == runs_.begin() ? first : std::prev(first), range.end());
}

void coherence_state::log_write(record_range range) {
  if (writes_.size() > 2 * runs_.size() + few_runs) {
    std::vector<write> current;
    for_each_run({0, size_}, [&](record_range part, const run& state) {
      current.push_back({state.written, part});
    });
    std::ranges::sort(current, {}, &write::at);
    writes_ = std::move(current);
  }
  writes_.push_back({now_, range});
}

/// Ascending and disjoint. They may hold other records too.
std::vector<record_range> coherence_state::written_after(time then) const {
  std::vector<write> recent(std::ranges::upper_bound(writes_, then, {}, &write::at), writes_.end());
  std::ranges::sort(recent, {}, [](const write& each) { return each.records.first; });
  std::vector<record_range> ranges;
  for (const write& each : recent) {
    const std::size_t first =
        std::max(each.records.first, ranges.empty() ? 0 : ranges.back().end());
    const std::size_t end = std::min(each.records.end(), size_);
    if (first < end) add_range(ranges, {first, end - first});
  }
  return ranges;
}

coherence_state::run_map::iterator coherence_state::split_at(std::size_t record) {
  if (record == size_) return runs_.end();
  const auto after = runs_.upper_bound(record);
  return runs_.try_emplace(after, record, std::prev(after)->second);
}

void coherence_state::merge(run_map::iterator first, std::size_t last_record) noexcept {
  for (auto next = std::next(first); next != runs_.end() && next->first <= last_record;) {
    if (next->second == first->second) {
      next = runs_.erase(next);
    } else {
      first = next++;
    }
  }
}

void coherence_state::truncate(std::size_t size) noexcept {
  if (size >= size_) return;
  runs_.erase(runs_.lower_bound(size), runs_.end());
  size_ = size;
}

void coherence_state::append(std::size_t count, fill_value fill) {
  if (count == 0) return;
  log_write({size_, count});
  run state{now_, now_, std::move(fill)};
  if (runs_.empty() || runs_.rbegin()->second != state) runs_.emplace(size_, std::move(state));
  size_ += count;
  last_host_write_ = now_;
}

void coherence_state::host_wrote(record_range range) {
  if (range.count == 0) return;
  log_write(range);
  update(range, [this](run& state) { state = {now_, now_, nullptr}; });
  last_host_write_ = now_;
}

std::vector<std::size_t> coherence_state::stale_on_host(const run& state) const {
  std::vector<std::size_t> stale;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (columns_[column].written >= state.refreshed) stale.push_back(column);
  }
  return stale;
}

std::vector<pending_copy> coherence_state::copies_for_host(record_range range) const {
  copy_list fills;
  copy_list downloads;
  for_each_run(range, [&](record_range part, const run& state) {
    const std::vector<std::size_t> stale = stale_on_host(state);
    if (state.fill && stale.size() < columns_.size()) {
      std::vector<std::size_t> all(columns_.size());
      std::iota(all.begin(), all.end(), 0);
      fills.add(all, state.fill, part);
    }
    downloads.add(stale, nullptr, part);
  });
  std::vector<pending_copy> result = fills.take();
  for (pending_copy& each : downloads.take()) result.push_back(std::move(each));
  return result;
}

void coherence_state::host_refreshed(record_range range) {
  update(range, [this](run& state) { state = {state.written, now_, nullptr}; });
}

std::vector<pending_copy> coherence_state::copies_for_device(
    std::span<const std::size_t> columns) const {
  copy_list copies;
  std::vector<std::size_t> stale;
  const auto add = [&](record_range part, const run& state) {
    stale.clear();
    std::copy_if(columns.begin(), columns.end(), std::back_inserter(stale),
                 [&](std::size_t column) { return state.written > columns_[column].uploaded; });
    copies.add(stale, state.fill, part);
  };
  time oldest = now_;
  for (const std::size_t column : columns) oldest = std::min(oldest, columns_[column].uploaded);
  for (const record_range range : written_after(oldest)) for_each_run(range, add);

  // What lies between the runs of one fill was written after it, so is about to be uploaded.
  std::vector<pending_copy> result = copies.take();
  const auto uploads = std::ranges::stable_partition(
      result, [](const pending_copy& work) { return work.fill != nullptr; });
  for (auto work = result.begin(); work != uploads.begin(); ++work) {
    const std::size_t first = work->ranges.front().first;
    work->ranges = {{first, work->ranges.back().end() - first}};
  }
  return result;
}

bool coherence_state::host_can_restore(std::size_t column) const noexcept {
  return std::all_of(runs_.begin(), runs_.end(), [&](const run_map::value_type& each) {
    return each.second.refreshed > columns_[column].written;
  });
}

coherence_state coherence_state::with_columns(std::size_t count, bool are_converted) const {
  const time uploaded = std::ranges::min(columns_, {}, &column_times::uploaded).uploaded;
  const time written = std::ranges::max(columns_, {}, &column_times::written).written;
  coherence_state result = *this;
  result.columns_.assign(count, {are_converted ? uploaded : 0, written});
  return result;
}

void coherence_state::compact() noexcept {
  if (runs_.size() < std::max<std::size_t>(runs_worth_compacting_, 2)) return;
  // Each time becomes the earliest one that compares alike with every column's.
  for (auto& [first, state] : runs_) {
    time written = 1;
    time refreshed = 1;
    for (const column_times& column : columns_) {
      if (column.uploaded < state.written) written = std::max(written, column.uploaded + 1);
      if (column.written < state.refreshed) refreshed = std::max(refreshed, column.written + 1);
    }
    state.written = written;
    state.refreshed = refreshed;
  }
  merge(runs_.begin(), size_);
  runs_worth_compacting_ = runs_.size() > few_runs ? 2 * runs_.size() : 0;
}

std::vector<record_range> coherence_state::written_since_binding() const {
  return any_written_since_binding() ? written_after(now_ - 1) : std::vector<record_range>();
}

std::vector<pending_copy> coherence_state::current_on_both(std::span<const std::size_t> columns,
                                                           record_range range) const {
  copy_list copies;
  std::vector<std::size_t> current;
  for_each_run(range, [&](record_range part, const run& state) {
    current.clear();
    std::ranges::copy_if(columns, std::back_inserter(current), [&](std::size_t column) {
      return state.written <= columns_[column].uploaded &&
             columns_[column].written < state.refreshed;
    });
    copies.add(current, nullptr, part);
  });
  return copies.take();
}

std::vector<record_range> coherence_state::held_by_host() const {
  std::vector<record_range> held;
  for_each_run({0, size_}, [&](record_range part, const run& state) {
    if (!state.fill && stale_on_host(state).size() < columns_.size()) add_range(held, part);
  });
  return held;
}

}  // namespace clsoa::detail
