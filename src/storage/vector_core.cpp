#include "layout/grouped_layout.hpp"
#include "runtime/check_mode.hpp"
#include "schema/text.hpp"
#include "storage/mirrored_records.hpp"

#include <clsoa/detail/vector_core.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace clsoa::detail {
namespace {

std::size_t max_size(const schema& type) { return PTRDIFF_MAX / type.record_size(); }

void require_length(const schema& type, std::size_t size, std::size_t more) {
  if (more <= max_size(type) - size) return;
  throw std::length_error(concat("clsoa: a soa_vector<", type.display_name(), "> holds at most ",
                                 max_size(type), " records"));
}

fill_value copy_of(const schema& type, const void* record) {
  const auto* bytes = static_cast<const std::byte*>(record);
  return std::make_shared<const std::vector<std::byte>>(bytes, bytes + type.record_size());
}

template <class T>
void swap_atomics(std::atomic<T>& a, std::atomic<T>& b) noexcept {
  b = a.exchange(b);
}

}  // namespace

vector_core::vector_core(schema_getter describe, runtime_ptr on) noexcept
    : container(describe), owner_(std::move(on)) {}

vector_core::vector_core(const vector_core& other) : vector_core(other.describe_, nullptr) {
  *this = other;
}

vector_core::vector_core(vector_core&& other) noexcept
    : vector_core(other.describe_, other.owner_) {
  swap(other);
}

vector_core& vector_core::operator=(const vector_core& other) {
  if (this == &other) return *this;
  runtime_ptr queue = other.owner();
  if (other.size_ == 0 && queue && queue != owner_) vector_core(describe_, queue).swap(*this);
  preference_ = other.preference_;
  if (other.size_ == 0) {
    truncate(0);
    return *this;
  }
  if (mirror_ && mirror_->holds_buffers() && &present_layout() != &other.present_layout()) {
    assign(other.read({0, other.size_}), other.size_);
    return *this;
  }
  reserve(other.size_);
  const auto held = other.mirror_->lock();
  if (other.records_ != nullptr) allocate_records();
  mirror_->copy_from(other.synced());
  if (other.owner_) owner_ = other.owner_;
  size_ = known_size_ = other.size_;
  readable_ = nullptr;
  writable_ = nullptr;
  return *this;
}

vector_core& vector_core::operator=(vector_core&& other) noexcept {
  if (!other.owner_) other.owner_ = owner_;
  vector_core(std::move(other)).swap(*this);
  return *this;
}

vector_core::~vector_core() = default;

void vector_core::swap(vector_core& other) noexcept {
  swap_atomics(readable_, other.readable_);
  swap_atomics(writable_, other.writable_);
  std::swap(size_, other.size_);
  std::swap(preference_, other.preference_);
  std::swap(records_, other.records_);
  std::swap(room_, other.room_);
  std::swap(capacity_, other.capacity_);
  std::swap(known_size_, other.known_size_);
  std::swap(is_rearranged_, other.is_rearranged_);
  owner_.swap(other.owner_);
  mirror_.swap(other.mirror_);
}

/// The mirrored records, once they know what the inline `push_back` and `truncate` have done.
mirrored_records& vector_core::synced() const {
  if (known_size_ == size_ && known_size_ == mirror_->coherence().size()) return *mirror_;
  mirror_->coherence().truncate(known_size_);
  if (size_ > known_size_ && !mirror_->coherence().any_written_since_binding())
    mirror_->changed_by(transfer_cause::new_records);
  mirror_->coherence().append(size_ - known_size_);
  known_size_ = size_;
  return *mirror_;
}

void vector_core::publish_records() const noexcept {
  records_ = mirror_->records();
  // Under CLSOA_CHECK the pages may be protected, which only the slow path allows for.
  room_ = records_ != nullptr && !is_checking() ? capacity_ : 0;
  if (readable_ != nullptr) readable_ = records_;
  if (writable_ != nullptr) writable_ = records_;
}

void vector_core::allocate_records() const {
  if (records_ != nullptr) return;
  synced().reallocate_host(capacity_);
  publish_records();
}

const std::byte* vector_core::make_readable() const {
  if (capacity_ == 0) return nullptr;
  const auto held = mirror_->lock();
  if (readable_ == nullptr) {
    allocate_records();
    synced().refresh_host({0, size_}, transfer_cause::access);
    mirror_->hand_out_all(0, permission::read);
    readable_.store(records_, std::memory_order_release);
  }
  return records_;
}

std::byte* vector_core::make_writable(std::size_t index) {
  const bool was_readable = readable_ != nullptr;
  if (readable() == nullptr) return nullptr;
  const auto held = mirror_->lock();
  if (writable_ == nullptr) {
    // Marking every record would otherwise discard what the program's own kernels wrote.
    if (was_readable) synced().refresh_host({0, size_}, transfer_cause::access);
    synced().host_wrote({0, size_}, transfer_cause::access);
    mirror_->hand_out_all(index, permission::write);
    writable_.store(records_, std::memory_order_release);
  }
  return records_;
}

void vector_core::recheck() const {
  // If the records are not readable, making them so fetches everything.
  if (readable_.load(std::memory_order_acquire) == nullptr || is_host_current()) return;
  const auto held = mirror_->lock();
  synced().refresh_host({0, size_}, transfer_cause::access);
}

void vector_core::require(record_range range) const {
  if (range.first <= size_ && range.count <= size_ - range.first) return;
  throw std::out_of_range(
      concat("clsoa: ",
             range.count == 1 ? "index " : concat("a run of ", range.count, " records from index "),
             range.first, " is out of range for a soa_vector<", type().display_name(), "> of size ",
             size_));
}

/// Whether the host's records can be read as they are, without the lock.
bool vector_core::is_host_current() const noexcept {
  return readable_.load(std::memory_order_acquire) != nullptr && !mirror_->is_exposed() &&
         !is_checking();
}

const std::byte* vector_core::read(record_range range) const {
  require(range);
  if (range.count == 0) return nullptr;
  if (!is_host_current()) {
    const auto held = mirror_->lock();
    allocate_records();
    synced().refresh_host(range, transfer_cause::range);
    mirror_->hand_out(range, permission::read);
  }
  return mirror_->record(range.first);
}

std::byte* vector_core::write(record_range range) {
  if (read(range) == nullptr) return nullptr;
  if (writable_.load(std::memory_order_acquire) == nullptr) {
    const auto held = mirror_->lock();
    synced().host_wrote(range, transfer_cause::range);
    mirror_->hand_out(range, permission::write);
  }
  return mirror_->record(range.first);
}

void vector_core::get(std::size_t index, void* record) const {
  require({index, 1});
  if (is_host_current()) {
    std::memcpy(record, mirror_->record(index), type().record_size());
    return;
  }
  const auto held = mirror_->lock();
  synced().fetch(index, static_cast<std::byte*>(record));
}

void vector_core::set(std::size_t index, const void* record) {
  require({index, 1});
  std::unique_lock<std::mutex> held;
  if (writable_.load(std::memory_order_acquire) == nullptr) {
    held = mirror_->lock();
    allocate_records();
    synced().host_wrote({index, 1}, transfer_cause::one_record);
  }
  const page_guard::opening opened = mirror_->open({index, 1});
  std::memmove(mirror_->record(index), record, type().record_size());
}

std::size_t vector_core::grown_capacity(std::size_t count) const noexcept {
  return count <= capacity_ ? capacity_ : std::max(count, std::min(2 * size_, max_size(type())));
}

void vector_core::set_capacity(std::size_t count) {
  if (!mirror_) mirror_ = std::make_unique<mirrored_records>(type());
  if (records_ != nullptr) synced().reallocate_host(count);
  capacity_ = count;
  publish_records();
}

void vector_core::reserve(std::size_t count) {
  if (count <= capacity_) return;
  require_length(type(), 0, count);
  if (records_ == nullptr) require_host_room(count * type().record_size());
  set_capacity(count);
}

void vector_core::shrink_to_fit() {
  if (capacity_ == size_) return;
  column_store* store = mirror_->store();
  if (store != nullptr && store->capacity() > size_ && !store->holds().any()) {
    mirror_->shrink_device(size_);
  }
  set_capacity(size_);
}

/// For `count` records that may never be written out on the host.
void vector_core::make_room(std::size_t count, std::size_t capacity) {
  require_length(type(), 0, count);
  if (!owner_) return reserve(capacity);
  require_room(*owner_, present_layout(), count);
  if (capacity > capacity_) set_capacity(capacity);
}

void vector_core::resize(std::size_t count, const void* record) {
  if (count <= size_) return truncate(count);
  fill_value value = copy_of(type(), record);
  make_room(count, grown_capacity(count));
  // The device takes commands of its own for each fill, which do not pay for many short ones.
  constexpr std::size_t most_runs = 16;
  constexpr std::size_t long_fill = std::size_t{256} << 10;
  const bool is_fragment = (count - size_) * type().record_size() < long_fill &&
                           synced().coherence().run_count() >= most_runs;
  // A pointer that the program holds can reach the new records.
  if (readable_ != nullptr || is_fragment) {
    allocate_records();
    const page_guard::opening opened = mirror_->open({size_, count - size_});
    fill_host(mirror_->record(size_), count - size_, *value);
  } else {
    synced().coherence().append(count - size_, std::move(value));
    known_size_ = count;
  }
  size_ = count;
}

void vector_core::grow_and_push_back(const void* record) {
  require_length(type(), size_, 1);
  const fill_value value = copy_of(type(), record);  // It may be one of the records that move.
  if (size_ == capacity_) set_capacity(grown_capacity(size_ + 1));
  allocate_records();
  const page_guard::opening opened = mirror_->open({size_, 1});
  fill_host(mirror_->record(size_), 1, *value);
  ++size_;
}

void vector_core::assign(const void* records, std::size_t count) {
  if (count == 0) return truncate(0);
  reserve(count);
  allocate_records();
  truncate(0);
  const page_guard::opening opened = mirror_->open({0, count});
  std::memmove(records_, records, count * type().record_size());
  size_ = count;
}

void vector_core::assign_fill(std::size_t count, const void* record) {
  const fill_value value = copy_of(type(), record);
  make_room(count, count);
  truncate(0);
  resize(count, value->data());
}

std::byte* vector_core::open_gap(std::size_t index, std::size_t count) {
  require_length(type(), size_, count);
  reserve(grown_capacity(size_ + count));
  if (writable(index) == nullptr) return nullptr;
  note_rearranged();
  std::memmove(mirror_->record(index + count), mirror_->record(index),
               (size_ - index) * type().record_size());
  size_ += count;
  return mirror_->record(index);
}

runtime_ptr vector_core::owner() const {
  if (!mirror_) return owner_;
  const auto held = mirror_->lock();
  return owner_;
}

transfer_counts vector_core::transfers() const {
  if (!mirror_) return {};
  const auto held = mirror_->lock();
  return mirror_->store() != nullptr ? mirror_->store()->meter().read() : transfer_counts{};
}

const device_layout& vector_core::present_layout() const {
  if (!mirror_) return traits_layout(type());
  const auto held = mirror_->lock();
  return mirror_->layout();
}

bool vector_core::is_exposed() const noexcept { return mirror_ && mirror_->is_exposed(); }

device_access vector_core::open_columns(const runtime_ptr& on, const device_layout& layout,
                                        const column_uses& uses) const {
  std::unique_lock<std::mutex> held;
  if (mirror_) held = mirror_->lock();
  if (owner_) require_queue(*owner_, *on);
  if (!mirror_) return device_access(layout);
  if (!owner_) {
    require_room(*on, layout, size_);
    owner_ = on;
  }
  synced();
  if (std::exchange(is_rearranged_, false)) mirror_->changed_by(transfer_cause::rearranging);
  writable_.store(nullptr, std::memory_order_relaxed);
  device_access access = mirror_->open_device(on, layout, uses);
  if (mirror_->has_skipped_checks()) readable_.store(nullptr, std::memory_order_relaxed);
  return access;
}

void vector_core::check_kept_pointers() const {
  const auto held = mirror_->lock();
  mirror_->check_skipped_records();
}

void vector_core::columns_written(const column_uses& uses) const noexcept {
  const auto held = mirror_->lock();
  mirror_->device_wrote(uses);
  if (uses.any_write()) readable_.store(nullptr, std::memory_order_relaxed);
}

void vector_core::expect_records(std::size_t count) {
  if (count > capacity_) set_capacity(grown_capacity(count));
}

void vector_core::replace_records(const runtime_ptr& on, device_columns& fresh, std::size_t count) {
  if (count == 0) return truncate(0);
  open_columns(on, present_layout(), {});
  mirror_->replace_records(fresh, count);
  size_ = known_size_ = count;
  readable_.store(nullptr, std::memory_order_relaxed);
}

}  // namespace clsoa::detail
