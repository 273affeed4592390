#include "runtime/command_stream.hpp"

#include "runtime/trace.hpp"

#include <array>
#include <utility>

namespace clsoa::detail {
namespace {

// One rectangular command saves time only when rows are short, and NVIDIA's pitch is 31 bits.
bool suits_rectangle(const buffer_rows& at) {
  return at.rows > 1 && at.row_size < (std::size_t{256} << 10) && at.pitch < (std::size_t{1} << 31);
}

template <class Linear, class Rectangle, class Pointer>
cl_int enqueue_rows(Linear linear, Rectangle rectangle, cl_command_queue queue,
                    const buffer_rows& at, Pointer host, bool in_order, cl_event* done) {
  if (suits_rectangle(at)) {
    const std::array<std::size_t, 3> origin{at.offset, 0, 0};
    const std::array<std::size_t, 3> host_origin{};
    const std::array<std::size_t, 3> region{at.row_size, at.rows, 1};
    return rectangle(queue, at.buffer, CL_FALSE, origin.data(), host_origin.data(), region.data(),
                     at.pitch, 0, at.host_pitch, 0, host, 0, nullptr, done);
  }
  cl_int status = CL_SUCCESS;
  for (std::size_t row = 0; row < at.rows && status == CL_SUCCESS; ++row) {
    const bool last = row + 1 == at.rows;
    // The last row's event stands for them all.
    if (last && row > 0 && !in_order)
      status = clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) break;
    status = linear(queue, at.buffer, CL_FALSE, at.offset + row * at.pitch, at.row_size,
                    host + row * at.host_pitch, 0, nullptr, last ? done : nullptr);
  }
  return status;
}

}  // namespace

command_stream::command_stream(handle<cl_command_queue> queue)
    : queue_(std::move(queue)),
      out_of_order_((query<cl_command_queue_properties>(
                         clGetCommandQueueInfo, get(), cl_command_queue_info{CL_QUEUE_PROPERTIES}) &
                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
  active_tracer = process_tracer();
}

command_stream::command_stream(cl_context context, cl_device_id device)
    : queue_(create("creating a queue", clCreateCommandQueue, context, device,
                    cl_command_queue_properties{
                        process_tracer() != nullptr ? CL_QUEUE_PROFILING_ENABLE : 0U})),
      out_of_order_(false) {}

template <class Enqueue>
event command_stream::submit(std::string_view doing, Enqueue enqueue) const {
  // Barriers on both sides order the command against the program's own as well.
  const auto order = [&] {
    if (out_of_order_) check(clEnqueueBarrierWithWaitList(get(), 0, nullptr, nullptr), doing);
  };
  order();
  cl_event raw = nullptr;
  check(enqueue(&raw), doing);
  event done(raw);
  order();
  return done;
}

event command_stream::write(const buffer_rows& to, const std::byte* from) const {
  return submit("writing to a buffer", [&](cl_event* done) {
    return enqueue_rows(clEnqueueWriteBuffer, clEnqueueWriteBufferRect, get(), to, from,
                        !out_of_order_, done);
  });
}

event command_stream::read(const buffer_rows& from, std::byte* to) const {
  return submit("reading a buffer", [&](cl_event* done) {
    return enqueue_rows(clEnqueueReadBuffer, clEnqueueReadBufferRect, get(), from, to,
                        !out_of_order_, done);
  });
}

void command_stream::copy(cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset,
                          std::size_t size) const {
  submit("copying a buffer", [&](cl_event*) {
    return clEnqueueCopyBuffer(get(), from, to, from_offset, to_offset, size, 0, nullptr, nullptr);
  });
}

void command_stream::fill(cl_mem buffer, std::span<const std::byte> pattern, std::size_t offset,
                          std::size_t size) const {
  submit("filling a buffer", [&](cl_event*) {
    return clEnqueueFillBuffer(get(), buffer, pattern.data(), pattern.size(), offset, size, 0,
                               nullptr, nullptr);
  });
}

event command_stream::launch(cl_kernel kernel, cl_uint dimensions, const std::size_t* global,
                             const std::size_t* local) const {
  return submit("launching", [&](cl_event* done) {
    return clEnqueueNDRangeKernel(get(), kernel, dimensions, nullptr, global, local, 0, nullptr,
                                  done);
  });
}

std::byte* command_stream::map(cl_mem buffer, cl_map_flags flags, std::size_t offset,
                               std::size_t size, event& done) const {
  void* pointer = nullptr;
  done = submit("mapping a buffer", [&](cl_event* raw) {
    cl_int status = CL_SUCCESS;
    pointer =
        clEnqueueMapBuffer(get(), buffer, CL_FALSE, flags, offset, size, 0, nullptr, raw, &status);
    return status;
  });
  return static_cast<std::byte*>(pointer);
}

event command_stream::unmap(cl_mem buffer, void* pointer) const {
  return submit("unmapping a buffer", [&](cl_event* done) {
    return clEnqueueUnmapMemObject(get(), buffer, pointer, 0, nullptr, done);
  });
}

event command_stream::marker() const {
  return submit("enqueueing a marker", [&](cl_event* done) {
    return clEnqueueMarkerWithWaitList(get(), 0, nullptr, done);
  });
}

void command_stream::wait_for(cl_event other) const {
  check(clEnqueueBarrierWithWaitList(get(), 1, &other, nullptr), "waiting for an event");
}

void command_stream::flush() const { check(clFlush(get()), "flushing the queue"); }

void command_stream::finish() const { check(clFinish(get()), "finishing the queue"); }

void wait(const event& done) {
  if (cl_event raw = done.get()) check(clWaitForEvents(1, &raw), "waiting for the device");
}

}  // namespace clsoa::detail
