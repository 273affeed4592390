#include "transfer/batches.hpp"
#include "transfer/host_convert.hpp"
#include "transfer/paths.hpp"
#include "transfer/ring.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <vector>

namespace clsoa::detail {
namespace {

column_image image_in(const slot& place, const transfer& job, const batch& records) {
  column_image image{std::vector<std::byte*>(job.device.buffers.size()), records.count};
  std::byte* next = place.data.get();
  for (const std::size_t column : job.what.columns()) {
    image.data[column] = next;
    next += records.count * job.what.type().columns[column].bytes_per_record();
  }
  return image;
}

/// Enqueues the reads or writes between a slot and the columns.
void exchange(direction way, slot& place, const transfer& job, const batch& records,
              const command_stream& stream) {
  const column_image image = image_in(place, job, records);
  for (const std::size_t column : job.what.columns()) {
    std::byte* host = image.data[column];
    for (const record_range& range : records.ranges) {
      const buffer_rows at = job.device.rows(column, range, records.count);
      place.busy_until = way == direction::upload ? stream.write(at, host) : stream.read(at, host);
      host += at.row_size;
    }
  }
}

/// Converts those of the batch's records that the job asks for.
void convert_batch(const slot& place, const transfer& job, const batch& records) {
  std::vector<conversion> parts;
  std::size_t index = 0;
  for (const record_range& held : records.ranges) {
    auto wanted = std::partition_point(job.ranges.begin(), job.ranges.end(),
                                       [&](record_range each) { return each.end() <= held.first; });
    for (; wanted != job.ranges.end() && wanted->first < held.end(); ++wanted) {
      const std::size_t first = std::max(wanted->first, held.first);
      parts.push_back({job.record(first), index + first - held.first,
                       std::min(wanted->end(), held.end()) - first});
    }
    index += held.count;
  }
  convert(job.way, job.what, image_in(place, job, records), parts);
}

}  // namespace

std::size_t transfer_staged(const transfer& job, lane& through) {
  const command_stream& stream = through.stream();
  const std::size_t size = job.what.device_size();
  // Reading across many small gaps beats a command for each run; what lies in them is not kept.
  const record_range hull = job.hull();
  const bool bridges =
      !job.is_upload() && job.ranges.size() * job.what.columns().size() > tuning.max_commands;
  const std::vector<batch> batches =
      make_batches(bridges ? std::span(&hull, 1) : job.ranges, tuning.slot / size);

  std::size_t moved = 0;
  const auto slot_for = [&](const batch& records) -> slot& {
    moved += records.count * size;
    return through.next_slot(records.count * size);
  };
  if (job.is_upload()) {
    for (const batch& records : batches) {
      slot& place = slot_for(records);
      if (!job.what.fills_its_columns()) {
        exchange(direction::download, place, job, records, stream);
        wait(place.busy_until);
      }
      convert_batch(place, job, records);
      exchange(direction::upload, place, job, records, stream);
      stream.flush();
    }
  } else {
    read_through_ring(
        through, batches.size(),
        [&](std::size_t piece) -> slot& {
          slot& place = slot_for(batches[piece]);
          exchange(direction::download, place, job, batches[piece], stream);
          stream.flush();
          return place;
        },
        [&](std::size_t piece, const slot& place) {
          convert_batch(place, job, batches[piece]);
          return parallel_job();
        });
  }
  return moved;
}

}  // namespace clsoa::detail
