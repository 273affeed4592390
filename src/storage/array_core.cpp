#include "layout/grouped_layout.hpp"
#include "schema/text.hpp"
#include "storage/column_transfers.hpp"
#include "storage/foreign_buffer.hpp"

#include <clsoa/detail/array_core.hpp>

#include <algorithm>
#include <functional>
#include <utility>

namespace clsoa::detail {
namespace {

using selector = std::function<selection(const device_layout&)>;

/// Converts the container if one of these members is spread over several of its columns.
void hold_whole(const array_core& array, std::span<const byte_range> members) {
  for (const byte_range member : members) {
    const device_layout& layout = array.layout_holding(array.type().fields_in(member));
    if (&layout == &array.present_layout()) continue;
    const device_access converted(array, array.owner(), layout, column_uses());
  }
}

selector members_of(const array_core& array, const record_span& host) {
  hold_whole(array, host.members);
  return
      [&host](const device_layout& layout) { return selection::of_members(layout, host.members); };
}

/// Checks a transfer, and unless it is empty, calls `use(access, selection)`.
template <class Use>
void open_for_transfer(const array_core& array, column_store* store, direction way,
                       record_range range, const selector& select, device_access::queue_kind kind,
                       Use use) {
  auto held = store != nullptr ? store->lock_layout() : std::unique_lock<std::mutex>();
  const selection what = select(store != nullptr ? store->layout() : traits_layout(array.type()));
  require_records(way == direction::upload ? "upload" : "download", array.type(), range,
                  array.size());
  if (range.count == 0) return;
  if (way == direction::download) store->holds().verify(store->owner().stream());
  device_access access(*store, uses_of(way, what), range, kind);
  held.unlock();
  use(access, what);
}

void transfer_now(const array_core& array, column_store* store, direction way,
                  const selector& select, std::byte* data, record_range range) {
  const host_records host{data, range.first, {&range, 1}};
  open_for_transfer(array, store, way, range, select, device_access::queue_kind::own,
                    [&](device_access& access, const selection& what) {
                      if (way == direction::download) return download(access, what, host);
                      access.commit_after(
                          [&] { perform(transfer_for(access, way, what, host), store->owner()); });
                    });
}

event transfer_later(const array_core& array, column_store* store, direction way,
                     const record_span& span) {
  const host_records host{
      span.records, span.range.first, {&span.range, 1}, transfer_cause::async_call};
  event done;
  open_for_transfer(array, store, way, span.range, members_of(array, span),
                    device_access::queue_kind::background,
                    [&](device_access& access, const selection& what) {
                      done = access.commit_in_background(transfer_for(access, way, what, host));
                    });
  if (done) return done;
  // Even an empty transfer ends after those before it.
  const device_access order(array, array.owner(), array.present_layout(), column_uses());
  return array.owner()->stream().marker();
}

void adopt_column(const runtime& owner, device_columns& target, const adopted_column& given) {
  const schema& type = target.type();
  const field& leaf = type.field_at(given.member);
  const placement at = target.layout->place(leaf);
  const column& home = target.layout->columns[at.column];
  const auto context = [&] {
    const bool padded = leaf.type.lanes == 3 && !at.is_packed();
    return concat("adopting a buffer for ", type.display_name(leaf), ", at ",
                  home.bytes_per_record(), " bytes a record",
                  padded ? " (clsoa::packed would drop the fourth lane)" : "");
  };
  std::size_t alignment = sizeof(cl_uint4);
  for (const placement& part : home.parts)
    alignment = std::max(alignment, device_size(part.leaf->type));
  in_context(context, [&] {
    require_buffer(owner, given.buffer, target.bytes(at.column), alignment);
    if (target.buffers[at.column]) throw error("the column is listed twice");
    for (const memory& other : target.buffers) {
      if (other && overlap(other.get(), given.buffer))
        throw error("the buffer is listed twice, or overlaps that of another column");
    }
    target.buffers[at.column] = memory::retain(given.buffer);
  });
}

/// Fills records that the container does not have yet, so that a failure loses nothing.
void fill_new(column_store& store, std::span<const std::size_t> which, record_range range,
              const void* record) {
  device_access access(store, {which, access_mode::overwrite}, range);
  fill(access, range, record);
  access.commit();
}

}  // namespace

array_core::array_core(schema_getter describe, runtime_ptr on) noexcept
    : container(describe), owner_(std::move(on)) {}

array_core::array_core(const array_core& other)
    : container(other),
      owner_(other.owner_),
      store_(other.store_ ? other.store_->clone(size_) : nullptr) {}

array_core::array_core(array_core&& other) noexcept : array_core(other.describe_, other.owner_) {
  swap(other);
}

array_core& array_core::operator=(const array_core& other) {
  if (this == &other) return *this;  // A copy would let adopted buffers go.
  if (store_ && store_->holds().any() && owner_ == other.owner_) {
    if (other.size_ > 0) store_->assign(*other.store_, other.size_);
    size_ = other.size_;
    preference_ = other.preference_;
  } else {
    array_core(other).swap(*this);
  }
  return *this;
}

array_core& array_core::operator=(array_core&& other) noexcept {
  array_core(std::move(other)).swap(*this);
  return *this;
}

array_core::~array_core() = default;

void array_core::swap(array_core& other) noexcept {
  std::swap(size_, other.size_);
  std::swap(preference_, other.preference_);
  owner_.swap(other.owner_);
  store_.swap(other.store_);
}

column_store& array_core::store() {
  if (!store_) store_ = std::make_unique<column_store>(owner_, traits_layout(type()));
  return *store_;
}

std::size_t array_core::capacity() const noexcept {
  if (!store_) return 0;
  const auto held = store_->lock_layout();
  return store_->capacity();
}

const device_layout& array_core::present_layout() const {
  if (!store_) return traits_layout(type());
  const auto held = store_->lock_layout();
  return store_->layout();
}

bool array_core::is_exposed() const noexcept { return store_ && store_->is_exposed(); }

void array_core::reserve(std::size_t count) {
  if (count > capacity()) store().reallocate(count, size_);
}

void array_core::resize(std::size_t count, const void* record) {
  if (count > size_) {
    store().grow(count, size_);
    fill_new(store(), store().layout().all_columns(), {size_, count - size_}, record);
  }
  size_ = count;
}

void array_core::adopt(std::size_t count, std::span<const adopted_column> given,
                       const void* record) {
  device_columns target(traits_layout(type()));
  require_room(*owner_, *target.layout, count);
  if (count == 0) return;
  target.capacity = count;
  for (const adopted_column& each : given) adopt_column(*owner_, target, each);

  std::vector<std::size_t> own = target.layout->all_columns();
  std::erase_if(own, [&](std::size_t column) { return target[column] != nullptr; });
  allocate_missing(*owner_, target);
  store().exchange(target, count);
  store().expose();
  fill_new(store(), own, {0, count}, record);
  size_ = count;
}

void array_core::fill(const void* record) {
  if (size_ == 0) return;
  device_access access(*this, owner_, present_layout(), access_mode::overwrite);
  access.commit_after([&] { detail::fill(access, {0, size_}, record); });
}

void array_core::upload(const record_span& from) {
  transfer_now(*this, store_.get(), direction::upload, members_of(*this, from), from.records,
               from.range);
}

void array_core::upload_field(byte_range member, const std::byte* values, record_range range) {
  hold_whole(*this, {&member, 1});
  transfer_now(
      *this, store_.get(), direction::upload,
      [member](const device_layout& layout) { return selection::of_bare_field(layout, member); },
      const_cast<std::byte*>(values), range);
}

void array_core::download(const record_span& to) const {
  transfer_now(*this, store_.get(), direction::download, members_of(*this, to), to.records,
               to.range);
}

event array_core::upload_async(const record_span& from) {
  return transfer_later(*this, store_.get(), direction::upload, from);
}

event array_core::download_async(const record_span& to) const {
  return transfer_later(*this, store_.get(), direction::download, to);
}

transfer_counts array_core::transfers() const {
  return store_ ? store_->meter().read() : transfer_counts{};
}

device_access array_core::open_columns(const runtime_ptr& on, const device_layout& layout,
                                       const column_uses& uses) const {
  require_queue(*owner_, *on);
  if (!store_) return device_access(layout);
  const auto held = store_->lock_layout();
  store_->convert(store_->reachable_layout(layout), size_);
  return {*store_, uses_in(store_->layout(), layout, uses), {0, size_}};
}

void array_core::replace_records(const runtime_ptr& on, device_columns& fresh, std::size_t count) {
  require_queue(*owner_, *on);
  if (count > 0) store().exchange(fresh, count);
  size_ = count;
}

}  // namespace clsoa::detail
