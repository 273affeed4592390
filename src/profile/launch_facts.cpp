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

parameter_kind kind_of(const traced_launch& launch, std::size_t index) {
  const traced_parameter& parameter = launch.parameters[index];
  if (parameter.bytes.empty()) return parameter_kind::local;
  if (parameter.is_image_or_sampler) return parameter_kind::image;
  if (!parameter.is_buffer) return parameter_kind::value;
  if (buffer_of(parameter) == nullptr) return parameter_kind::null;
  const bool is_column = parameter.column.container != nullptr && !parameter.column.is_untyped;
  return is_column ? parameter_kind::column : parameter_kind::buffer;
}

cl_mem buffer_of(const traced_parameter& parameter) {
  cl_mem buffer = nullptr;
  std::memcpy(&buffer, parameter.bytes.data(), sizeof(cl_mem));
  return buffer;
}

std::size_t buffer_size(cl_mem buffer) {
  return query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_SIZE});
}

std::uint64_t bytes_bound(const traced_launch& launch) {
  std::uint64_t bytes = 0;
  for (std::size_t index = 0; index < launch.parameters.size(); ++index) {
    const traced_column& column = launch.parameters[index].column;
    if (column.container != nullptr) {
      bytes += column.records * column.layout->columns[column.index].bytes_per_record();
    } else if (kind_of(launch, index) == parameter_kind::buffer) {
      bytes += buffer_size(buffer_of(launch.parameters[index]));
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
