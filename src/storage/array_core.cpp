#include "schema/text.hpp"
#include "storage/column_store.hpp"
#include "storage/foreign_buffer.hpp"

#include <clsoa/detail/array_core.hpp>

#include <algorithm>
#include <utility>

namespace clsoa::detail {
namespace {

selection select(const schema& type, std::span<const byte_range> members) {
  if (members.empty()) return selection::everything(type);
  std::vector<std::size_t> fields;
  for (const byte_range member : members) {
    const std::vector<std::size_t> within = type.fields_in(member);
    fields.insert(fields.end(), within.begin(), within.end());
  }
  return selection::of_fields(type, std::move(fields));
}

std::string_view verb(direction way) { return way == direction::upload ? "upload" : "download"; }

void copy(const array_core& array, column_store* store, direction way, const selection& what,
          std::byte* host, record_range range) {
  require_records(verb(way), array.type(), range, array.size());
  if (range.count == 0) return;
  if (way == direction::download) store->holds().verify(store->owner().stream());
  store->overwrite(uses_of(way, what), range, [&] {
    store->copy(way, what, {&range, 1}, host, range.first);
  });
}

event copy_async(const array_core& array, column_store* store, direction way,
                 const record_span& host) {
  require_records(verb(way), array.type(), host.range, array.size());
  if (host.range.count > 0) {
    if (way == direction::download) store->holds().verify(store->owner().stream());
    return store->copy_async(way, select(array.type(), host.members), host.range, host.records);
  }
  if (store != nullptr) store->begin_use({});  // Even this ends after the transfers before it.
  return array.owner()->stream().marker();
}

void adopt_column(const runtime& owner, columns& target, const adopted_column& given) {
  const schema& type = *target.type;
  const field& leaf = type.field_at(given.member);
  const std::size_t each = type.columns[leaf.column].bytes_per_record();
  const auto context = [&] {
    const bool padded = leaf.type.lanes == 3 && !leaf.packed;
    return concat("adopting a buffer for ", type.display_name(leaf), ", at ", each,
                  " bytes a record", padded ? " (clsoa::packed would drop the fourth lane)" : "");
  };
  std::size_t alignment = sizeof(cl_uint4);
  for (const std::size_t member : type.columns[leaf.column].fields) {
    alignment = std::max(alignment, device_size(type.fields[member].type));
  }
  in_context(context, [&] {
    require_buffer(owner, given.buffer, target.capacity * each, alignment);
    if (target.buffers[leaf.column]) throw error("the column is listed twice");
    for (const memory& other : target.buffers) {
      if (other && overlap(other.get(), given.buffer))
        throw error("the buffer is listed twice, or overlaps that of another column");
    }
    target.buffers[leaf.column] = memory::retain(given.buffer);
  });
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
  owner_.swap(other.owner_);
  store_.swap(other.store_);
}

column_store& array_core::store() {
  if (!store_) store_ = std::make_unique<column_store>(owner_, type());
  return *store_;
}

std::size_t array_core::capacity() const noexcept { return store_ ? store_->device().capacity : 0; }

void array_core::reserve(std::size_t count) {
  if (count > capacity()) store().reallocate(count, size_);
}

void array_core::resize(std::size_t count, const void* record) {
  if (count > size_) {
    store().grow(count, size_);
    store().fill(all_columns(type()), {size_, count - size_}, record);
  }
  size_ = count;
}

void array_core::adopt(std::size_t count, std::span<const adopted_column> given,
                       const void* record) {
  require_room(*owner_, type(), count);
  if (count == 0) return;
  columns target(type());
  target.capacity = count;
  for (const adopted_column& each : given) adopt_column(*owner_, target, each);

  std::vector<std::size_t> own = all_columns(type());
  std::erase_if(own, [&](std::size_t column) { return static_cast<bool>(target.buffers[column]); });
  allocate_missing(*owner_, target);
  for (const memory& each : target.buffers) target.parts.push_back(locate(each.get()));
  store().replace(std::move(target));
  store().expose();
  store().fill(own, {0, count}, record);
  size_ = count;
}

void array_core::fill(const void* record) {
  if (size_ == 0) return;
  const std::vector<std::size_t> all = all_columns(type());
  store_->overwrite(uses_of(all, false, true), {0, size_}, [&] {
    store_->fill(all, {0, size_}, record);
  });
}

void array_core::upload(const record_span& from) {
  copy(*this, store_.get(), direction::upload, select(type(), from.members), from.records,
       from.range);
}

void array_core::upload_field(byte_range member, const std::byte* values, record_range range) {
  copy(*this, store_.get(), direction::upload, selection::bare(type(), member),
       const_cast<std::byte*>(values), range);
}

void array_core::download(const record_span& to) const {
  copy(*this, store_.get(), direction::download, select(type(), to.members), to.records, to.range);
}

event array_core::upload_async(const record_span& from) {
  return copy_async(*this, store_.get(), direction::upload, from);
}

event array_core::download_async(const record_span& to) const {
  return copy_async(*this, store_.get(), direction::download, to);
}

transfer_counts array_core::transfers() const {
  return store_ ? store_->transfers() : transfer_counts{};
}

column_store* array_core::prepare(const runtime_ptr& on, std::span<const column_use> uses) const {
  require_queue(*owner_, *on);
  if (!store_) return nullptr;
  store_->begin_use(uses);
  store_->require_intact(uses, size_);
  return store_.get();
}

void array_core::commit(std::span<const column_use> uses, cl_event last) const noexcept {
  if (!store_) return;
  store_->wrote(uses);
  store_->end_use(last);
}

void array_core::replace_records(const runtime_ptr& on, columns& fresh, std::size_t count) {
  require_queue(*owner_, *on);
  if (count > 0) store().exchange(fresh, count);
  size_ = count;
}

}  // namespace clsoa::detail
