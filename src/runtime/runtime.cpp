#include "runtime/runtime.hpp"

#include "runtime/backoff.hpp"
#include "runtime/deferred_release.hpp"
#include "runtime/pinning.hpp"
#include "runtime/process_exit.hpp"
#include "schema/text.hpp"

#include <array>

namespace clsoa::detail {
namespace {

template <class T>
T queue_info(const command_stream& stream, cl_command_queue_info what) {
  return query<T>(clGetCommandQueueInfo, stream.get(), what);
}

bool is_shortage(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

runtime::runtime(handle<cl_command_queue> queue)
    : stream_(std::move(queue)),
      context_(handle<cl_context>::retain(queue_info<cl_context>(stream_, CL_QUEUE_CONTEXT))),
      device_(queue_info<cl_device_id>(stream_, CL_QUEUE_DEVICE)),
      caps_(capabilities_of(device_)),
      side_stream_(context(), device_) {
  if (caps_.failures_spread) stream_.log().rely_on_later_launches();
  // Each barrier takes PoCL a time that grows with the square of the backlog.
  if (caps_.is_pocl && stream_.is_out_of_order()) stream_.log().limit_backlog(64);
  // Mesa 22's clFinish misses what the program has flushed, and locks other threads out of the
  // queue, even one that it is waiting for.
  if (caps_.is_rusticl) stream_.finish_by_marker();
}

runtime::~runtime() {
  // Queued writes may still read from a service's memory.
  if (!process_is_exiting()) stream_.drain();
  while (!services_.empty()) services_.pop_back();
}

memory runtime::try_allocate(std::size_t size) {
  // Drivers may put allocation off until first use, where PoCL aborts if it fails. On shared memory
  // this flag forces it, and lets the host map in place; elsewhere a first use does.
  const cl_mem_flags flags = caps_.shared_memory ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE;
  memory result = create("creating a buffer", clCreateBuffer, context(), flags, size, nullptr);
  if (!caps_.shared_memory) {
    const finish_on_failure guard(side_stream_);
    side_stream_.fill(result.get(), std::array<std::byte, 1>{}, 0, 1);
    side_stream_.finish();
  }
  return result;
}

memory runtime::allocate(std::size_t size) {
  require_unforked();
  // Otherwise a loop that creates, launches and destroys could run far ahead of the device.
  if (retired_bytes_ > caps_.global_memory / 8) {
    retired_bytes_ = 0;
    stream_.log().wait_until(retired_at_);
  }
  release_deferred_buffers();
  return allocate(size, stream_);
}

void runtime::retire(std::size_t size) noexcept {
  retired_at_ = stream_.log().now();
  retired_bytes_ += size;
}

memory runtime::allocate(std::size_t size, const command_stream& user) {
  // Not every driver checks this.
  if (size > caps_.max_allocation) {
    throw error(concat(size, " bytes exceed the largest allocation on ", in_quotes(caps_.name),
                       ", ", caps_.max_allocation, " bytes"),
                CL_INVALID_BUFFER_SIZE);
  }
  try {
    return try_allocate(size);
  } catch (const error& failure) {
    if (!is_shortage(failure.status())) throw;
  }
  user.finish();  // Released buffers live on until the commands that use them are done.
  give_up_pins(device_);
  trim();
  return try_allocate(size);
}

void runtime::wait_for(cl_event other) {
  require_unforked();
  if (other == nullptr) throw error("queue::wait_for: the event is null", CL_INVALID_EVENT);
  // An event's own queue must be flushed before another may wait for it.
  auto* source =
      query<cl_command_queue>(clGetEventInfo, other, cl_event_info{CL_EVENT_COMMAND_QUEUE});
  if (source != nullptr) check(clFlush(source), "flushing the event's queue");
  stream_.wait_for(other);
  event passed = stream_.marker();
  const std::scoped_lock lock(mutex_);
  last_awaited_ = std::move(passed);
}

event runtime::last_awaited() {
  const std::scoped_lock lock(mutex_);
  return last_awaited_;
}

std::vector<service*> runtime::services() {
  const std::scoped_lock lock(mutex_);
  std::vector<service*> result;
  result.reserve(services_.size());
  for (const auto& entry : services_) result.push_back(entry.second.get());
  return result;
}

void runtime::finish() {
  require_unforked();
  for (service* each : services()) each->drain();
  stream_.finish();
}

void runtime::await_in_background(const event& flushed) const noexcept {
  if (!caps_.is_rusticl) {
    await(flushed);
    return;
  }
  // On Mesa 22 a wait needs the queue's lock, which the program's own clFinish may be holding.
  for (const backoff idle; is_pending(flushed);) idle.pause();
}

void runtime::trim() {
  release_deferred_buffers();
  trim_pins(context());
  // A service may give memory back to one that was made before it.
  const std::vector<service*> all = services();
  for (auto each = all.rbegin(); each != all.rend(); ++each) (*each)->trim();
}

cl_device_id device_of(const runtime& owner) noexcept { return owner.device(); }
cl_context context_of(const runtime& owner) noexcept { return owner.context(); }
cl_command_queue queue_of(const runtime& owner) noexcept { return owner.native_queue(); }
const std::string& device_name_of(const runtime& owner) noexcept { return owner.caps().name; }
transfer_counts transfers_of(const runtime& owner) noexcept { return owner.meter().read(); }
void finish(runtime& owner) { owner.finish(); }
void wait_for(runtime& owner, cl_event other) { owner.wait_for(other); }

void trim(runtime& owner) {
  command_log& log = owner.stream().log();
  log.wait_until(log.now());  // Memory that a queued command uses would be kept.
  owner.trim();
}

}  // namespace clsoa::detail
