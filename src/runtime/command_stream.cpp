#include "runtime/command_stream.hpp"

#include "runtime/deferred_release.hpp"
#include "runtime/trace.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <utility>

namespace clsoa::detail {
namespace {

// One rectangular command saves time only when rows are short, and NVIDIA's pitch is 31 bits.
bool suits_rectangle(const byte_rows& at) {
  return at.count > 1 && at.size < (std::size_t{256} << 10) && at.pitch < (std::size_t{1} << 31);
}

/// PoCL crashes if one thread enqueues a mapping of a buffer while another enqueues its unmapping.
std::mutex mapping_mutex;

/// A power of two of up to 128 bytes that repeats into `element`, or an empty span.
std::span<const std::byte> fill_pattern(std::span<const std::byte> element) {
  const std::size_t size =
      std::min<std::size_t>(std::size_t{1} << std::countr_zero(element.size()), 128);
  const bool repeats =
      std::memcmp(element.data(), element.data() + size, element.size() - size) == 0;
  return element.first(repeats ? size : 0);
}

/// Each row is a command of its own, so that the log sees it. The last one's event stands for all.
template <class Submit, class Linear, class Rectangle, class Pointer>
event enqueue_rows(Submit submit, Linear linear, Rectangle rectangle, cl_command_queue queue,
                   const buffer_rows& place, Pointer host) {
  const byte_rows& at = place.rows;
  if (suits_rectangle(at)) {
    const std::array<std::size_t, 3> origin{at.offset, 0, 0};
    const std::array<std::size_t, 3> host_origin{};
    const std::array<std::size_t, 3> region{at.size, at.count, 1};
    return submit([&](cl_event* done) {
      return rectangle(queue, place.buffer, CL_FALSE, origin.data(), host_origin.data(),
                       region.data(), at.pitch, 0, place.host_pitch, 0, host, 0, nullptr, done);
    });
  }
  event last;
  for (std::size_t row = 0; row < at.count; ++row) {
    last = submit([&](cl_event* done) {
      return linear(queue, place.buffer, CL_FALSE, at.offset + row * at.pitch, at.size,
                    host + row * place.host_pitch, 0, nullptr, done);
    });
  }
  return last;
}

/// Returns whether there is a tracer.
bool start_tracing() {
  if (const auto source = tracer_source.load()) active_tracer = source();
  return tracing() != nullptr;
}

}  // namespace

command_stream::command_stream(handle<cl_command_queue> queue)
    : queue_(std::move(queue)),
      out_of_order_((query<cl_command_queue_properties>(
                         clGetCommandQueueInfo, get(), cl_command_queue_info{CL_QUEUE_PROPERTIES}) &
                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
  start_tracing();
}

command_stream::command_stream(cl_context context, cl_device_id device)
    : queue_(create("creating a queue", clCreateCommandQueue, context, device,
                    cl_command_queue_properties{start_tracing() ? CL_QUEUE_PROFILING_ENABLE : 0U})),
      out_of_order_(false) {}

template <class Enqueue>
event command_stream::submit(std::string_view doing, Enqueue enqueue, bool is_launch) const {
  // Barriers on both sides order the command against the program's own as well.
  const auto order = [&] {
    return out_of_order_ ? retry_once(clEnqueueBarrierWithWaitList, get(), 0U, nullptr, nullptr)
                         : CL_SUCCESS;
  };
  check(order(), doing);
  cl_event raw = nullptr;
  check(enqueue(&raw), doing);
  event done(raw);
  log_->add(raw, is_launch);
  // Throwing now would tell the caller that the command will not run.
  if (order() != CL_SUCCESS) await(done);
  return done;
}

event command_stream::write(const buffer_rows& to, const std::byte* from) const {
  return enqueue_rows([this](auto enqueue) { return submit("writing to a buffer", enqueue); },
                      clEnqueueWriteBuffer, clEnqueueWriteBufferRect, get(), to, from);
}

event command_stream::read(const buffer_rows& from, std::byte* to) const {
  return enqueue_rows([this](auto enqueue) { return submit("reading a buffer", enqueue); },
                      clEnqueueReadBuffer, clEnqueueReadBufferRect, get(), from, to);
}

void command_stream::read_now(cl_mem buffer, std::size_t offset, std::span<std::byte> to) const {
  const finish_on_failure guard(*this);
  wait(read({buffer, {offset, to.size()}}, to.data()));
}

void command_stream::copy(cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset,
                          std::size_t size) const {
  submit("copying a buffer", [&](cl_event* done) {
    return clEnqueueCopyBuffer(get(), from, to, from_offset, to_offset, size, 0, nullptr, done);
  });
}

void command_stream::fill(cl_mem buffer, std::span<const std::byte> element, std::size_t offset,
                          std::size_t size) const {
  const std::span<const std::byte> pattern = fill_pattern(element);
  // NVIDIA's fill counts in 31 bits, and hangs beyond them.
  if (!pattern.empty() && offset + size < (std::size_t{1} << 31)) {
    submit("filling a buffer", [&](cl_event* done) {
      return clEnqueueFillBuffer(get(), buffer, pattern.data(), pattern.size(), offset, size, 0,
                                 nullptr, done);
    });
    return;
  }
  wait(write({buffer, {offset, element.size()}}, element.data()));
  for (std::size_t done = element.size(); done < size; done *= 2) {
    copy(buffer, offset, buffer, offset + done, std::min(done, size - done));
  }
}

event command_stream::launch(cl_kernel kernel, cl_uint dimensions, const std::size_t* global,
                             const std::size_t* local, const std::size_t* offset) const {
  log_->report(log_->reported());  // It might use what a failed command left as indices.
  const auto enqueue = [&](cl_event* done) {
    return clEnqueueNDRangeKernel(get(), kernel, dimensions, offset, global, local, 0, nullptr,
                                  done);
  };
  return submit("launching", enqueue, true);
}

std::byte* command_stream::map(cl_mem buffer, cl_map_flags flags, std::size_t offset,
                               std::size_t size, event& done) const {
  void* pointer = nullptr;
  done = submit("mapping a buffer", [&](cl_event* raw) {
    const std::scoped_lock lock(mapping_mutex);
    cl_int status = CL_SUCCESS;
    pointer =
        clEnqueueMapBuffer(get(), buffer, CL_FALSE, flags, offset, size, 0, nullptr, raw, &status);
    return status;
  });
  return static_cast<std::byte*>(pointer);
}

event command_stream::unmap(cl_mem buffer, void* pointer) const {
  return submit("unmapping a buffer", [&](cl_event* done) {
    const std::scoped_lock lock(mapping_mutex);
    return retry_once(clEnqueueUnmapMemObject, get(), buffer, pointer, 0U, nullptr, done);
  });
}

event command_stream::marker() const {
  return submit("enqueueing a marker", [&](cl_event* done) {
    return clEnqueueMarkerWithWaitList(get(), 0, nullptr, done);
  });
}

event command_stream::barrier() const {
  return submit("enqueueing a barrier", [&](cl_event* done) {
    return clEnqueueBarrierWithWaitList(get(), 0, nullptr, done);
  });
}

void command_stream::wait_for(cl_event other) const {
  note_awaited_event(other);
  submit("waiting for an event",
         [&](cl_event* done) { return clEnqueueBarrierWithWaitList(get(), 1, &other, done); });
}

void command_stream::flush() const { check(clFlush(get()), "flushing the queue"); }

void command_stream::finish() const {
  const std::size_t known = log_->reported();
  const cl_int status = drain();
  confirm(known);
  check(status, "finishing the queue");
}

cl_int command_stream::drain() const noexcept {
  const queue_position end = log_->now();
  cl_event last = nullptr;
  const cl_int status = finishes_by_marker_
                            ? retry_once(clEnqueueMarkerWithWaitList, get(), 0U, nullptr, &last)
                            : retry_once(clFinish, get());
  await(event(last));
  // Mesa 22's clFinish does not wait for commands that were already flushed.
  log_->wait_until(end);
  release_deferred_buffers();
  return status;
}

void command_stream::confirm(std::size_t known) const {
  log_->collect(log_->now());
  log_->report(known);
}

cl_int await(const event& done) noexcept {
  cl_event raw = done.get();
  return raw != nullptr ? retry_once(clWaitForEvents, 1U, &raw) : CL_SUCCESS;
}

void wait(const event& done) { check(await(done), "waiting for the device"); }

}  // namespace clsoa::detail
