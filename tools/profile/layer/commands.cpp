// Launches, transfers and waits.

#include "layer/layer.hpp"

#include <tuple>

namespace clsoa::profiler::layer {
namespace {

/// Calls `enqueue` with a place for the event if the program or the capture wants one.
template <class Enqueue>
cl_int run_command(api_capture::ticket& ticket, cl_event* event, Enqueue enqueue) {
  cl_event own = nullptr;
  cl_event* const place = event == nullptr && ticket.weight > 0 ? &own : event;
  const cl_int status = enqueue(place);
  cl_event done = status == CL_SUCCESS && place != nullptr ? *place : nullptr;
  const auto count = [&](api_capture& to) { to.after(ticket, status == CL_SUCCESS, done); };
  with_capture(std::cref(count));
  if (own != nullptr) next.clReleaseEvent(own);
  return status;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                     cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const launch_call call{
      queue, kernel, dimensions, offset, global, local, {waits, waits != nullptr ? wait_count : 0}};
  api_capture::ticket ticket;
  // The driver must get a malformed wait list as it is, to refuse it.
  if ((waits == nullptr) == (wait_count == 0))
    with_capture([&](api_capture& to) { ticket = to.before_launch(call); });
  std::vector<cl_event> with_reads = ticket.reads;
  if (!with_reads.empty()) {
    with_reads.insert(with_reads.end(), call.wait_list.begin(), call.wait_list.end());
    wait_count = static_cast<cl_uint>(with_reads.size());
    waits = with_reads.data();
  }
  return run_command(ticket, event, [&](cl_event* done) {
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                       waits, done);
  });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                    const cl_event* waits, cl_event* event) {
  const std::size_t one = 1;
  return enqueue_range(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

api_capture::ticket transfer_ticket(cl_command_queue queue, const char* name, std::size_t bytes) {
  api_capture::ticket ticket;
  const auto begin = [&](api_capture& to) { ticket = to.before_transfer(queue, name, bytes); };
  with_capture(std::cref(begin));
  return ticket;
}

std::size_t bytes_in(cl_mem /*buffer*/, std::size_t size) { return size; }

std::size_t bytes_in(cl_mem object, const std::size_t* region) {
  const auto type = info_of<cl_mem_object_type>(next.clGetMemObjectInfo, object, CL_MEM_TYPE);
  const std::size_t unit =
      type == CL_MEM_OBJECT_BUFFER
          ? 1
          : info_of<std::size_t>(next.clGetImageInfo, object, CL_IMAGE_ELEMENT_SIZE);
  return region != nullptr ? unit * region[0] * region[1] * region[2] : 0;
}

/// For a call whose last parameter is its event. `Size` is the index of its size or region.
template <auto Call, std::size_t Size>
void count_transfers(cl_icd_dispatch& table, const char* name) {
  static const char* const label = name;
  table.*Call = [](cl_command_queue queue, cl_mem object, auto... rest) {
    std::tuple arguments(queue, object, rest...);
    cl_event*& event = std::get<sizeof...(rest) + 1>(arguments);
    api_capture::ticket ticket =
        transfer_ticket(queue, label, bytes_in(object, std::get<Size>(arguments)));
    return run_command(ticket, event, [&](cl_event* done) {
      event = done;
      return std::apply(next.*Call, arguments);
    });
  };
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                 std::size_t offset, std::size_t size, cl_uint wait_count, const cl_event* waits,
                 cl_event* event, cl_int* status) {
  api_capture::ticket ticket = transfer_ticket(queue, "map", size);
  void* mapped = nullptr;
  const cl_int result = run_command(ticket, event, [&](cl_event* done) {
    cl_int own = CL_SUCCESS;
    mapped = next.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, wait_count, waits,
                                     done, &own);
    return own;
  });
  if (status != nullptr) *status = result;
  return mapped;
}

/// Many programs upload only in this way. It has no event, and so no time.
void count_initial_contents(cl_icd_dispatch& table) {
  static const auto create = table.clCreateBuffer;
  table.clCreateBuffer = [](cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                            cl_int* status) {
    cl_mem buffer = create(context, flags, size, host, status);
    if (host == nullptr) return buffer;
    api_capture::ticket ticket = transfer_ticket(nullptr, "create from host memory", size);
    with_capture([&](api_capture& to) { to.after(ticket, buffer != nullptr, nullptr); });
    return buffer;
  };
}

template <auto Call>
void notice_waits(cl_icd_dispatch& table) {
  table.*Call = [](auto... arguments) {
    const cl_int status = (next.*Call)(arguments...);
    with_capture([](api_capture& to) { to.waited(); });
    return status;
  };
}

}  // namespace

void intercept_commands(cl_icd_dispatch& table) {
  using calls = cl_icd_dispatch;
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clEnqueueTask = enqueue_task;
  count_transfers<&calls::clEnqueueWriteBuffer, 4>(table, "write");
  count_transfers<&calls::clEnqueueWriteBufferRect, 5>(table, "write");
  count_transfers<&calls::clEnqueueWriteImage, 4>(table, "write image");
  count_transfers<&calls::clEnqueueReadBuffer, 4>(table, "read");
  count_transfers<&calls::clEnqueueReadBufferRect, 5>(table, "read");
  count_transfers<&calls::clEnqueueReadImage, 4>(table, "read image");
  count_transfers<&calls::clEnqueueCopyBuffer, 5>(table, "copy");
  count_transfers<&calls::clEnqueueCopyBufferRect, 5>(table, "copy");
  count_transfers<&calls::clEnqueueFillBuffer, 5>(table, "fill");
  table.clEnqueueMapBuffer = map_buffer;
  count_initial_contents(table);
  notice_waits<&calls::clFinish>(table);
  notice_waits<&calls::clWaitForEvents>(table);
}

}  // namespace clsoa::profiler::layer
