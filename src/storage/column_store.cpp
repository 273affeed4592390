#include "storage/column_store.hpp"

#include "runtime/mapped_region.hpp"
#include "schema/text.hpp"
#include "storage/foreign_buffer.hpp"

#include <algorithm>
#include <utility>

namespace clsoa::detail {
namespace {

class held_mapping {
 public:
  held_mapping(runtime_ptr on, std::shared_ptr<lost_ranges> account, column_use use, memory buffer,
               std::size_t size)
      : owner_(std::move(on)),
        lost_(std::move(account)),
        use_(use),
        region_(owner_->stream(), std::move(buffer), CL_MAP_READ | (use.writes ? CL_MAP_WRITE : 0),
                0, size) {}

  // Unmapping is what takes the host's writes to the device.
  ~held_mapping() {
    if (process_is_exiting()) return;
    lost_->begin({&use_, 1});
    try {
      region_.unmap();
      lost_->end({&use_, 1}, lost_ranges::everything);
    } catch (const error& failure) {
      lost_->lose({&use_, 1}, lost_ranges::everything, failure.status());
    }
  }

  [[nodiscard]] std::byte* data() const { return region_.data(); }

 private:
  runtime_ptr owner_;
  std::shared_ptr<lost_ranges> lost_;
  column_use use_;
  mapped_region region_;
};

}  // namespace

column_store::column_store(runtime_ptr owner, const schema& type)
    : owner_(std::move(owner)),
      device_(type),
      lost_(std::make_shared<lost_ranges>(type, log())),
      mappings_(type.columns.size()) {}

column_store::~column_store() {
  if (background_.valid() && !is_forked_child()) background_.wait();
  owner_->retire(device_.bytes());
  if (tracer* trace = tracing()) trace->destroyed(this);
}

void column_store::require_unmapped(std::span<const column_use> uses) const {
  for (const column_use& use : uses) {
    const mapping& held = mappings_[use.column];
    if (held.alive.expired() || !(held.writable || use.writes)) continue;
    const schema& type = *device_.type;
    throw error(concat(type.display_name(type.columns[use.column]),
                       " is mapped; destroy its mapped_column first"));
  }
}

void column_store::begin_use(std::span<const column_use> uses) {
  log().throttle();
  const std::scoped_lock lock(mutex_);
  require_unmapped(uses);
  collect_background();
  queue_behind_background();
  lost_->begin(uses);
  last_use_.reset();
  // Two threads' commands may be reported in either order.
  const std::thread::id self = std::this_thread::get_id();
  const std::thread::id previous = std::exchange(user_, self);
  untracked_ = untracked_ || (previous != self && previous != std::thread::id());
}

void column_store::end_use(cl_event last) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!untracked_) last_use_ = log().find(last);
}

void column_store::expose() noexcept {
  const std::scoped_lock lock(mutex_);
  untracked_ = exposed_ = true;
}

bool column_store::shares(std::size_t column, cl_mem buffer) {
  const std::scoped_lock lock(mutex_);
  return exposed_ && buffer != nullptr && device_.place(column).overlaps(locate(buffer));
}

void column_store::require_apart(cl_mem buffer, std::string_view what) {
  const schema& type = *device_.type;
  for (std::size_t column = 0; column < type.columns.size(); ++column) {
    if (!shares(column, buffer)) continue;
    throw error(concat(what, " overlaps the column of ", type.display_name(type.columns[column]),
                       ", so records would be overwritten before they are read; use a copy"));
  }
}

void column_store::require_unmapped() {
  const std::scoped_lock lock(mutex_);
  for (std::size_t column = 0; exposed_ && column < mappings_.size(); ++column) {
    const column_use write{column, false, true};
    require_unmapped({&write, 1});
  }
}

void column_store::overwrite(std::span<const column_use> uses, record_range range,
                             const std::function<void()>& work) {
  begin_use(uses);
  const command_log::position before = log().now();
  try {
    work();
  } catch (...) {
    if (log().now() != before) lost_->lose(uses, range, status_of(std::current_exception()));
    throw;
  }
}

void column_store::set_buffers(columns buffers) noexcept {
  owner_->retire(device_.bytes());
  device_ = std::move(buffers);
}

void column_store::reallocate(std::size_t capacity, std::size_t keep) {
  const std::vector<column_use> uses = uses_of(all_columns(*device_.type), true, true);
  begin_use(uses);
  columns moved = allocate_columns(*owner_, *device_.type, capacity);
  copy_records(owner_->stream(), device_, moved, std::min(keep, device_.capacity));
  holds_.keep(owner_->stream(), device_);
  set_buffers(std::move(moved));
  wrote(uses);
}

void column_store::grow(std::size_t count, std::size_t keep) {
  if (count <= device_.capacity) return;
  const std::size_t ample = std::min(device_.capacity / 2 * 3, max_records(*owner_, *device_.type));
  reallocate(std::max(count, ample), keep);
}

void column_store::replace(columns buffers) {
  const std::vector<column_use> uses = uses_of(all_columns(*device_.type), false, true);
  begin_use(uses);
  set_buffers(std::move(buffers));
  wrote(uses);
}

void column_store::exchange(columns& fresh, std::size_t count) {
  const std::vector<column_use> uses = uses_of(all_columns(*device_.type), false, true);
  if (exposed_ && count <= device_.capacity) {
    overwrite(uses, {0, count}, [&] { copy_records(owner_->stream(), fresh, device_, count); });
  } else {
    begin_use(uses);
    holds_.keep(owner_->stream(), device_);
    std::swap(device_, fresh);
    if (exposed_.exchange(false)) std::ranges::fill(fresh.buffers, memory());
  }
  wrote(uses);
}

void column_store::assign(column_store& other, std::size_t count) {
  exchange(other.clone(count)->device_, std::min(count, other.device_.capacity));
}

std::unique_ptr<column_store> column_store::clone(std::size_t count) {
  const std::vector<std::size_t> all = all_columns(*device_.type);
  const std::vector<column_use> reads = uses_of(all, true, false);
  const std::vector<column_use> writes = uses_of(all, false, true);
  auto twin = std::make_unique<column_store>(owner_, *device_.type);
  twin->begin_use(writes);
  begin_use(reads);
  count = std::min(count, device_.capacity);
  require_intact(reads, count);
  twin->device_ = allocate_columns(*owner_, *device_.type, count);
  copy_records(owner_->stream(), device_, twin->device_, count);
  twin->wrote(writes);
  return twin;
}

void column_store::fill(std::span<const std::size_t> which, record_range range,
                        const void* record) {
  const std::vector<column_use> uses = uses_of(which, false, true);
  begin_use(uses);
  in_context([&] { return concat("filling records of ", device_.type->display_name()); },
             [&] {
               fill_records(owner_->stream(), device_, which, range,
                            static_cast<const std::byte*>(record));
             });
  lost_->end(uses, range);
}

column_mapping column_store::map(std::size_t column, std::size_t count, bool writable) {
  const std::size_t size = count * device_.type->columns[column].stride;
  const column_use use{column, true, writable};
  const std::size_t known = log().reported();
  holds_.verify(owner_->stream());
  expose();  // The unmapping may come after any later command.
  const finish_on_failure guard(owner_->stream());
  auto held = std::make_shared<held_mapping>(owner_, lost_, use, device_.buffers[column], size);
  std::byte* data = held->data();
  owner_->stream().confirm(known);
  require_intact({&use, 1}, count);
  if (!owner_->caps().shared_memory) {
    const auto moved = [&](direction way) {
      count_transfer(way, size);
      if (tracer* trace = tracing()) {
        trace->transfer({this, *device_.type, owner_->stream(), way, transfer_cause::mapping},
                        [size] { return size; });
      }
    };
    moved(direction::download);
    if (writable) moved(direction::upload);
  }

  const std::scoped_lock lock(mutex_);
  mapping& entry = mappings_[column];
  // Readers share one token, which lives as long as the last of them.
  std::shared_ptr<void> token = entry.alive.lock();
  if (!token) token = std::make_shared<char>();
  entry = {token, writable};
  return {std::make_shared<std::pair<std::shared_ptr<void>, decltype(held)>>(token, held), data,
          count};
}

std::vector<column_use> uses_of(std::span<const std::size_t> which, bool reads, bool writes) {
  std::vector<column_use> uses;
  uses.reserve(which.size());
  for (const std::size_t column : which) uses.push_back({column, reads, writes});
  return uses;
}

std::vector<column_use> uses_of(direction way, const selection& what) {
  const bool uploads = way == direction::upload;
  return uses_of(what.columns(), !uploads || !what.fills_its_columns(), uploads);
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
