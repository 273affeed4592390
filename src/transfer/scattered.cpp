#include "transfer/batches.hpp"
#include "transfer/device_convert.hpp"
#include "transfer/paths.hpp"
#include "transfer/tuning.hpp"

#include <cstring>

namespace clsoa::detail {

std::size_t upload_scattered(const transfer& job, lane& through) {
  const command_stream& stream = through.stream();
  const std::size_t record_size = job.what.host_size();
  const std::size_t size = record_size + sizeof(cl_ulong);
  const std::vector<batch> batches = make_batches(job.ranges, tuning.slot / size);
  cl_mem records = through.window(0, batches.front().count * record_size);
  const memory indices = through.allocate(batches.front().count * sizeof(cl_ulong));

  std::size_t moved = 0;
  for (const batch& each : batches) {
    slot& place = through.next_slot(each.count * size);
    std::byte* const index_bytes = place.data.get();
    std::byte* const record_bytes = index_bytes + each.count * sizeof(cl_ulong);
    std::size_t next = 0;
    for (const record_range& range : each.ranges) {
      std::memcpy(record_bytes + next * record_size, job.record(range.first),
                  range.count * record_size);
      for (cl_ulong index = range.first; index < range.end(); ++index, ++next) {
        std::memcpy(index_bytes + next * sizeof(index), &index, sizeof(index));
      }
    }
    stream.write({indices.get(), 0, each.count * sizeof(cl_ulong)}, index_bytes);
    place.busy_until = stream.write({records, 0, each.count * record_size}, record_bytes);
    split_records(through.owner(), stream, records, job.device, job.what.columns(), {0, each.count},
                  indices.get());
    moved += each.count * size;
  }
  return moved;
}

}  // namespace clsoa::detail
