#include "transfer/device_convert.hpp"

#include "codegen/transfer_source.hpp"
#include "runtime/compiler.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace clsoa::detail {
namespace {

// Well within the 128 parameters and 1,024 bytes that every device takes.
constexpr std::size_t columns_per_kernel = 96;

event run_kernel(const std::string& name, runtime& owner, const command_stream& stream,
                 cl_mem records, const columns& device, std::span<const std::size_t> which,
                 record_range range, cl_mem indices) {
  const schema& type = *device.type;
  const std::size_t local_memory = owner.caps().local_memory;
  const std::size_t tile = tile_records(type, local_memory);
  const cl_ulong first = range.first;
  const cl_ulong count = range.count;
  const cl_ulong pitch = device.capacity;

  event last;
  for (std::size_t done = 0; done < which.size(); done += columns_per_kernel) {
    const auto some = which.subspan(done, std::min(columns_per_kernel, which.size() - done));
    std::string key =
        concat("transfer ", reinterpret_cast<std::uintptr_t>(&type), done > 0 ? " +" : "");
    std::vector<cl_mem> buffers;
    for (const std::size_t column : some) {
      key += concat(' ', column);
      buffers.push_back(device.buffers[column].get());
    }
    library_kernel& kernel = owner.use<kernel_cache>().get(
        key, name, [&] { return transfer_source(type, some, local_memory, done > 0); });

    std::vector<argument_bytes> arguments{records, first, count, pitch, indices};
    arguments.insert(arguments.end(), buffers.begin(), buffers.end());
    last = kernel.run(stream, (range.count + tile - 1) / tile,
                      std::min<std::size_t>(kernel.max_group_size(), 256), arguments);
  }
  return last;
}

}  // namespace

event split_records(runtime& owner, const command_stream& stream, cl_mem records, const columns& to,
                    std::span<const std::size_t> which, record_range range, cl_mem indices) {
  return run_kernel("split", owner, stream, records, to, which, range, indices);
}

event join_records(runtime& owner, const command_stream& stream, const columns& from,
                   record_range range, cl_mem records) {
  return run_kernel("join", owner, stream, records, from, all_columns(*from.type), range, nullptr);
}

}  // namespace clsoa::detail
