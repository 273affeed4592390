#include "coherence/ranges.hpp"
#include "transfer/batches.hpp"
#include "transfer/host_convert.hpp"
#include "transfer/transfer_plan.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

column_image image_in(std::byte* slot, const transfer& job, const batch& records) {
  column_image image{std::vector<std::byte*>(job.device.buffers.size()), records.count};
  for (const std::size_t column : job.what.columns()) {
    image.data[column] = slot;
    slot += records.count * job.what.layout().columns[column].bytes_per_record();
  }
  return image;
}

/// Enqueues the reads or writes between a slot and the columns, and returns the last.
event cross_link(direction way, const transfer& job, const batch& records,
                 const step_resources& with) {
  const column_image image = image_in(with.slot, job, records);
  event last;
  for (const std::size_t column : job.what.columns()) {
    std::byte* host = image.data[column];
    const std::size_t host_pitch = job.device.rows(column, {0, records.count}).size;
    for (const record_range& range : records.ranges) {
      const buffer_rows at{job.device[column], job.device.rows(column, range), host_pitch};
      last = way == direction::upload ? with.stream.write(at, host) : with.stream.read(at, host);
      host += at.rows.size;
    }
  }
  return last;
}

/// Converts those of the batch's records that the job asks for.
void convert_batch(const transfer& job, const batch& records, const step_resources& with) {
  // The fields that share a column with those to be uploaded must keep their values.
  if (job.is_upload() && !job.what.fills_its_columns()) {
    wait(cross_link(direction::download, job, records, with));
  }
  std::vector<host_run> runs;
  std::size_t index = 0;
  for (const record_range& held : records.ranges) {
    auto wanted = std::partition_point(job.ranges.begin(), job.ranges.end(),
                                       [&](record_range each) { return each.end() <= held.first; });
    for (; wanted != job.ranges.end() && wanted->first < held.end(); ++wanted) {
      const auto [first, count] = intersection(*wanted, held);
      runs.push_back({job.record(first), index + first - held.first, count});
    }
    index += held.count;
  }
  convert_on_host(job.way, job.what, image_in(with.slot, job, records), runs);
}

}  // namespace

void plan_staged(transfer_plan& plan, const transfer& job, std::span<const record_range> ranges) {
  const std::size_t size = job.what.device_size();
  // Reading across many small gaps beats a command for each run. What lies in them is not kept.
  const record_range all = hull(ranges);
  if (!job.is_upload() && ranges.size() * job.what.columns().size() > tuning.max_commands) {
    ranges = {&all, 1};
  }
  for (const batch& records : make_batches(ranges, tuning.slot / size)) {
    plan.bytes += records.count * size;
    plan.steps.push_back({.slot_size = records.count * size,
                          .on_host =
                              [&job, records](const step_resources& with) {
                                convert_batch(job, records, with);
                                return parallel_job();
                              },
                          .on_link =
                              [&job, records](const step_resources& with) {
                                return cross_link(job.way, job, records, with);
                              }});
  }
}

}  // namespace clsoa::detail
