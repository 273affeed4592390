#include "storage/column_store.hpp"

#include "schema/text.hpp"
#include "storage/device_access.hpp"
#include "transfer/device_convert.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace clsoa::detail {
namespace {

column_uses every_column(const device_layout& layout, access_mode mode) {
  return {layout.all_columns(), mode};
}

std::shared_ptr<lost_ranges> nothing_lost(runtime& owner, const device_layout& layout) {
  return std::make_shared<lost_ranges>(layout.columns.size(), owner.stream().log().failures());
}

/// The same buffers, and a zeroed one for the padding that `padded` adds to their layout.
device_columns add_padding_column(runtime& owner, device_columns columns,
                                  const device_layout& padded) {
  const std::size_t added = columns.buffers.size();
  columns.layout = &padded;
  columns.buffers.emplace_back();
  allocate_missing(owner, columns);
  fill_records(owner.stream(), columns, {&added, 1}, {0, columns.capacity},
               std::vector<std::byte>(columns.type().record_size()).data());
  return columns;
}

}  // namespace

column_store::column_store(runtime_ptr owner, const device_layout& layout)
    : owner_(std::move(owner)),
      columns_(layout),
      lost_(nothing_lost(*owner_, layout)),
      meter_(&owner_->meter()),
      order_(*owner_) {}

column_store::~column_store() {
  order_.await_transfers();
  owner_->retire(columns_.bytes());
  if (tracer* trace = tracing()) trace->destroyed(&meter_);
}

void column_store::expose() noexcept {
  order_.expect_unseen_commands();
  is_exposed_ = true;
}

void column_store::install(device_columns& fresh, const device_access& access) {
  const column_uses all = every_column(*fresh.layout, access_mode::overwrite);
  if (fresh.layout != columns_.layout) lost_ = nothing_lost(*owner_, *fresh.layout);
  std::swap(columns_, fresh);
  lost_->written(all, lost_ranges::everything, owner_->stream().log().now(),
                 access.known_failures());
}

void column_store::reallocate(std::size_t capacity, std::size_t keep) {
  // Lost records move too, and stay lost.
  device_access access(*this, every_column(layout(), access_mode::write), {});
  device_columns moved = allocate_columns(*owner_, layout(), capacity);
  copy_records(*owner_, columns_, moved, std::min(keep, columns_.capacity));
  holds_.keep(owner_->stream(), columns_);
  owner_->retire(columns_.bytes());
  columns_ = std::move(moved);
  access.commit();
}

void column_store::grow(std::size_t count, std::size_t keep) {
  if (count <= capacity()) return;
  reallocate(std::max(count, std::min(capacity() / 2 * 3, max_records(*owner_, layout()))), keep);
}

const device_layout& column_store::reachable_layout(const device_layout& wanted) {
  if (&wanted == &layout() || open_accesses_ > 0 || mappings_.any()) return layout();
  if (!is_exposed_) return wanted;
  return wanted.holds_padding ? with_padding(layout()) : layout();
}

void column_store::convert(const device_layout& reachable, std::size_t keep) {
  if (&reachable == &layout()) return;
  const device_access access(*this, every_column(layout(), access_mode::read), {0, keep});
  device_columns fresh = in_context(
      [&] {
        return concat("converting records of ", columns_.type().display_name(), " from the layout ",
                      in_quotes(layout().text), " to ", in_quotes(reachable.text));
      },
      [&] {
        if (reachable.base == &layout()) return add_padding_column(*owner_, columns_, reachable);
        const std::size_t room = std::min(capacity(), max_records(*owner_, reachable));
        device_columns made = allocate_columns(*owner_, reachable, std::max(room, keep));
        copy_records(*owner_, columns_, made, keep);
        return made;
      });
  install(fresh, access);
  owner_->retire(fresh.bytes());
  if (tracer* trace = tracing()) trace->converted(&meter_, *fresh.layout, reachable, keep);
}

void column_store::exchange(device_columns& fresh, std::size_t count) {
  const bool keeps_buffers = keeps_buffers_for(count);
  if (keeps_buffers) convert(reachable_layout(*fresh.layout), 0);
  device_access access(*this, every_column(layout(), access_mode::overwrite), {0, count});
  if (keeps_buffers) {
    return access.commit_after([&] { copy_records(*owner_, fresh, columns_, count); });
  }
  holds_.keep(owner_->stream(), columns_);
  install(fresh, access);
  if (is_exposed_.exchange(false)) std::ranges::fill(fresh.buffers, memory());
}

void column_store::assign(column_store& other, std::size_t count) {
  const std::unique_ptr<column_store> twin = other.clone(count);
  exchange(twin->columns_, std::min(count, twin->capacity()));
}

std::unique_ptr<column_store> column_store::clone(std::size_t count) {
  const auto held = lock_layout();
  count = std::min(count, capacity());
  const device_access access(*this, every_column(layout(), access_mode::read), {0, count});
  auto twin = std::make_unique<column_store>(owner_, layout());
  device_columns copies = allocate_columns(*owner_, layout(), count);
  copy_records(*owner_, columns_, copies, count);
  twin->install(copies, access);
  return twin;
}

void require_records(std::string_view doing, const schema& type, record_range range,
                     std::size_t size) {
  if (range.first <= size && range.count <= size - range.first) return;
  throw error(concat(doing, ": ", range.count, " records from index ", range.first,
                     " do not fit in a container of ", size, " records of ", type.display_name()));
}

void require_queue(const runtime& own, const runtime& on) {
  if (&own == &on) return;
  throw error(concat("the container belongs to another queue (on ", in_quotes(own.caps().name),
                     ") than this one (on ", in_quotes(on.caps().name),
                     "); give the same clsoa::queue to the container and to build"));
}

}  // namespace clsoa::detail
