#include "storage/page_guard.hpp"

#include "coherence/ranges.hpp"
#include "runtime/check_mode.hpp"
#include "schema/value_type.hpp"

#include <algorithm>
#include <map>
#include <mutex>

namespace clsoa::detail {
namespace {

struct guard_registry {
  std::mutex mutex;  ///< No guarded memory is touched under it, so the handler may take it.
  std::map<const std::byte*, page_guard*> by_end;
};

guard_registry& guards() {
  static auto& instance = *new guard_registry;  // It outlives global containers.
  return instance;
}

bool handle_fault(const std::byte* address) noexcept {
  const std::scoped_lock lock(guards().mutex);
  const auto found = guards().by_end.upper_bound(address);
  return found != guards().by_end.end() && found->second->absorb_fault(address);
}

void protect(std::span<std::byte> pages, permission allowed) noexcept {
  if (pages.empty() || protect_pages(pages, allowed)) return;
  static std::atomic_flag told;
  say_unchecked(told, "the system refuses to protect more pages, so stale reads may go unseen");
}

void open_pages(std::span<std::byte> pages) noexcept {
  protect(pages, permission::write);
  set_poisoned(pages, false);
}

}  // namespace

page_guard::opening::opening(const page_guard& guard, record_range range) noexcept
    : guard_(guard), range_(range) {
  if (!guard.granted_.empty()) open_pages(guard.pages_of(range));
}

void page_guard::attach(std::span<std::byte> pages) {
  detach();
  const std::scoped_lock lock(guards().mutex);
  guards().by_end[pages.data() + pages.size()] = this;
  pages_ = pages;
}

void page_guard::detach() noexcept {
  if (pages_.empty()) return;
  grant_all(permission::write);
  const std::scoped_lock lock(guards().mutex);
  guards().by_end.erase(pages_.data() + pages_.size());
  pages_ = {};
}

void page_guard::limit(std::size_t count, permission most) {
  if (pages_.empty()) return;
  catch_page_faults(handle_fault);
  const std::size_t before = granted_.size();
  granted_.resize(count, granted_to_all_);
  granted_to_all_ = std::min(granted_to_all_, most);
  for (permission& each : granted_) each = std::min(each, most);
  if (before > count) open_pages(pages_of({count, before - count}));
  apply({0, count});
}

void page_guard::grant(record_range range, permission least) {
  if (granted_.empty()) return;
  granted_.resize(std::max(granted_.size(), range.end()), granted_to_all_);
  for (permission& each : std::span(granted_).subspan(range.first, range.count)) {
    each = std::max(each, least);
  }
  apply(range);
}

void page_guard::grant_all(permission least) noexcept {
  granted_to_all_ = std::max(granted_to_all_, least);
  if (granted_.empty()) return;
  for (permission& each : granted_) each = std::max(each, least);
  if (least != permission::write) return apply({0, granted_.size()});
  granted_.clear();
  open_pages(pages_);
}

std::span<std::byte> page_guard::pages_of(record_range range) const noexcept {
  const std::size_t page = page_size();
  const std::size_t end = std::min(round_up(range.end() * record_size_, page), pages_.size());
  const std::size_t begin = std::min(range.first * record_size_ / page * page, end);
  return pages_.subspan(begin, end - begin);
}

record_range page_guard::records_on(std::span<std::byte> pages) const noexcept {
  const auto begin = static_cast<std::size_t>(pages.data() - pages_.data());
  const std::size_t first = begin / record_size_;
  const std::size_t end = (begin + pages.size() + record_size_ - 1) / record_size_;
  return intersection({first, end - first}, {0, granted_.size()});
}

void page_guard::apply(record_range range) const noexcept {
  if (granted_.empty()) return;
  const std::size_t page = page_size();
  const std::span<std::byte> pages = pages_of(range);
  const auto allowed_at = [&](std::size_t offset) {
    const auto [first, count] = records_on(pages.subspan(offset, page));
    return count == 0 ? permission::write
                      : std::ranges::max(std::span(granted_).subspan(first, count));
  };
  for (std::size_t begin = 0, end = 0; begin < pages.size(); begin = end) {
    const permission allowed = allowed_at(begin);
    while (end < pages.size() && allowed_at(end) == allowed) end += page;
    protect(pages.subspan(begin, end - begin), allowed);
  }

  if (!has_address_sanitizer()) return;
  const record_range records = records_on(pages);
  for (std::size_t first = records.first, end = first; first < records.end(); first = end) {
    const bool is_stale = granted_[first] == permission::none;
    while (end < records.end() && (granted_[end] == permission::none) == is_stale) ++end;
    set_poisoned(pages_.subspan(first * record_size_, (end - first) * record_size_), is_stale);
  }
}

std::optional<std::size_t> page_guard::take_violation() noexcept {
  if (violation_.load(std::memory_order_relaxed) == nullptr) return std::nullopt;
  const std::byte* address = violation_.exchange(nullptr);
  apply({0, granted_.size()});
  return static_cast<std::size_t>(address - pages_.data());
}

bool page_guard::absorb_fault(const std::byte* address) noexcept {
  if (address < pages_.data()) return false;
  const std::byte* none = nullptr;
  violation_.compare_exchange_strong(none, address);
  protect(pages_, permission::write);
  return true;
}

}  // namespace clsoa::detail
