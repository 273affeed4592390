#include "profile/launch_facts.hpp"

#include "runtime/backoff.hpp"
#include "schema/schema.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace clsoa::detail {

cl_device_id device_of(const command_stream& stream) {
  return query<cl_device_id>(clGetCommandQueueInfo, stream.get(),
                             cl_command_queue_info{CL_QUEUE_DEVICE});
}

std::string device_name_of(const command_stream& stream) {
  return query<std::string>(clGetDeviceInfo, device_of(stream), cl_device_info{CL_DEVICE_NAME});
}

extent global_size(const traced_launch& launch) {
  extent size{1, 1, 1};
  std::ranges::copy(launch.global, size.begin());
  return size;
}

extent local_size(const traced_launch& launch) {
  if (launch.local == nullptr) return {};
  extent size{1, 1, 1};
  std::copy_n(launch.local, launch.global.size(), size.begin());
  return size;
}

cl_mem buffer_of(const traced_parameter& parameter) {
  cl_mem buffer = nullptr;
  std::memcpy(&buffer, parameter.bytes.data(), sizeof(cl_mem));
  return buffer;
}

std::uint64_t bytes_bound(const traced_launch& launch) {
  std::uint64_t bytes = 0;
  for (const traced_parameter& each : launch.parameters) {
    const traced_column& column = each.column;
    if (column.container != nullptr) {
      bytes += column.records * column.layout->columns[column.index].bytes_per_record();
    } else if (each.is_buffer && buffer_of(each) != nullptr) {
      bytes += query<std::size_t>(clGetMemObjectInfo, buffer_of(each), cl_mem_info{CL_MEM_SIZE});
    }
  }
  return bytes;
}

bool has_ended(const event& command) {
  return query<cl_int>(clGetEventInfo, command.get(),
                       cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS}) <= CL_COMPLETE;
}

void await_briefly(const command_stream& stream) {
  using namespace std::chrono_literals;
  const event last = stream.marker();
  stream.flush();
  const auto start = std::chrono::steady_clock::now();
  const backoff idle;
  while (!has_ended(last) && std::chrono::steady_clock::now() - start < 1s) idle.pause();
}

}  // namespace clsoa::detail
