#include "storage/column_store.hpp"

#include "runtime/mapped_region.hpp"
#include "runtime/scope_exit.hpp"
#include "schema/text.hpp"
#include "transfer/background.hpp"
#include "transfer/transfer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace clsoa::detail {
namespace {

std::vector<column_use> uses_of(direction way, const selection& what) {
  return detail::uses_of(what.columns(), way == direction::download, way == direction::upload);
}

std::size_t perform_named(const transfer& job, lane& through) {
  return in_context(
      [&] {
        return concat(job.is_upload() ? "uploading" : "downloading", " records of ",
                      job.what.type().display_name());
      },
      [&] { return perform(job, through); });
}

std::size_t perform_traced(const column_store& store, const transfer& job, lane& through,
                           transfer_cause cause) {
  tracer* trace = tracing();
  if (trace == nullptr) [[likely]]
    return perform_named(job, through);
  return trace->transfer({&store, job.what.type(), through.stream(), job.way, cause,
                          job.what.columns(), job.ranges, job.host, job.host_first},
                         [&] { return perform_named(job, through); });
}

struct held_mapping {
  held_mapping(runtime_ptr on, memory buffer, cl_map_flags flags, std::size_t size)
      : owner(std::move(on)), region(owner->stream(), std::move(buffer), flags, 0, size) {}
  runtime_ptr owner;
  mapped_region region;
};

}  // namespace

column_store::column_store(runtime_ptr owner, const schema& type)
    : owner_(std::move(owner)), device_(type), mappings_(type.columns.size()) {}

column_store::~column_store() {
  if (background_.valid()) background_.wait();
  if (tracer* trace = tracing()) trace->destroyed(this);
}

void column_store::require_unmapped(std::span<const column_use> uses) const {
  for (const column_use& use : uses) {
    const mapping& held = mappings_[use.column];
    if (held.alive.expired() || !(held.writable || use.writes)) continue;
    const schema& type = *device_.type;
    throw error(concat(type.display_name(type.fields[type.columns[use.column].fields.front()]),
                       " is mapped; destroy its mapped_column first"));
  }
}

void column_store::begin_use(std::span<const column_use> uses) {
  const std::scoped_lock lock(mutex_);
  require_unmapped(uses);
  if (background_.valid()) {
    if (background_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      background_done_ = {};
      std::exchange(background_, {}).get();
    } else if (background_done_) {
      owner_->stream().wait_for(background_done_.get());
      background_done_ = {};
    }
  }
  last_use_ = {};
  // Two threads' commands may be reported in either order.
  const std::thread::id self = std::this_thread::get_id();
  const std::thread::id previous = std::exchange(user_, self);
  untracked_ = untracked_ || (previous != self && previous != std::thread::id());
}

void column_store::end_use(cl_event last) noexcept {
  const std::scoped_lock lock(mutex_);
  if (last != nullptr && !untracked_ && clRetainEvent(last) == CL_SUCCESS) last_use_ = event(last);
}

void column_store::expose() noexcept {
  const std::scoped_lock lock(mutex_);
  untracked_ = true;
}

void column_store::reallocate(std::size_t capacity, std::size_t keep) {
  begin_use(detail::uses_of(all_columns(*device_.type), true, true));
  columns moved = allocate_columns(*owner_, *device_.type, capacity);
  copy_records(owner_->stream(), device_, moved, std::min(keep, device_.capacity));
  device_ = std::move(moved);
}

void column_store::grow(std::size_t count, std::size_t keep) {
  if (count <= device_.capacity) return;
  const std::size_t ample = std::min(device_.capacity / 2 * 3, max_records(*owner_, *device_.type));
  reallocate(std::max(count, ample), keep);
}

void column_store::replace(columns buffers) {
  begin_use(detail::uses_of(all_columns(*device_.type), false, true));
  device_ = std::move(buffers);
}

std::unique_ptr<column_store> column_store::clone(std::size_t count) {
  begin_use(detail::uses_of(all_columns(*device_.type), true, false));
  count = std::min(count, device_.capacity);
  auto twin = std::make_unique<column_store>(owner_, *device_.type);
  twin->device_ = allocate_columns(*owner_, *device_.type, count);
  copy_records(owner_->stream(), device_, twin->device_, count);
  return twin;
}

void column_store::fill(std::span<const std::size_t> which, record_range range,
                        const void* record) {
  begin_use(detail::uses_of(which, false, true));
  in_context([&] { return concat("filling records of ", device_.type->display_name()); },
             [&] {
               fill_records(owner_->stream(), device_, which, range,
                            static_cast<const std::byte*>(record));
             });
}

void column_store::count_transfer(direction way, std::size_t bytes) noexcept {
  meter_.add(way, bytes);
  owner_->meter().add(way, bytes);
}

void column_store::copy(direction way, const selection& what, std::span<const record_range> ranges,
                        std::byte* host, std::size_t host_first, transfer_cause cause) {
  begin_use(uses_of(way, what));
  count_transfer(way, perform_traced(*this, {way, device_, what, ranges, host, host_first},
                                     main_lane(*owner_), cause));
}

event column_store::copy_async(direction way, const selection& what, record_range range,
                               std::byte* host) {
  const std::scoped_lock lock(mutex_);
  require_unmapped(uses_of(way, what));
  if (!last_use_ || untracked_) last_use_ = owner_->stream().marker();
  owner_->stream().flush();  // Another queue is about to wait for its events.

  event done = create("creating an event", clCreateUserEvent, owner_->context());
  const auto job = [=, this, buffers = device_, earlier = background_, last_use = last_use_,
                    gate = owner_->gate()](lane& through) {
    cl_int status = CL_OUT_OF_RESOURCES;
    const scope_exit signal([&] { clSetUserEventStatus(done.get(), status); });
    if (earlier.valid()) earlier.get();
    wait(last_use);
    wait(gate);
    const std::size_t bytes =
        perform_traced(*this, {way, buffers, what, {&range, 1}, host, range.first}, through,
                       transfer_cause::async_call);
    through.stream().finish();
    count_transfer(way, bytes);
    status = CL_COMPLETE;
  };
  background_done_ = done;
  background_ = background(*owner_, way).post(job);
  return done;
}

column_mapping column_store::map(std::size_t column, std::size_t count, bool writable) {
  const std::size_t size = count * device_.type->columns[column].stride;
  auto held = std::make_shared<held_mapping>(owner_, device_.buffers[column],
                                             CL_MAP_READ | (writable ? CL_MAP_WRITE : 0), size);
  std::byte* data = held->region.data();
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

void require_buffer(const runtime& owner, cl_mem buffer, std::size_t size) {
  if (buffer == nullptr) throw error("the buffer is null", CL_INVALID_MEM_OBJECT);
  if (query<cl_context>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_CONTEXT}) !=
      owner.context()) {
    throw error("the buffer belongs to another context than the queue", CL_INVALID_CONTEXT);
  }
  const auto present = query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_SIZE});
  if (present < size) throw error(concat("the buffer has ", present, " bytes, but needs ", size));
}

}  // namespace clsoa::detail
