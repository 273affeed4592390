#include "runtime/mapped_region.hpp"
#include "transfer/host_convert.hpp"
#include "transfer/transfer_plan.hpp"

#include <deque>
#include <utility>

namespace clsoa::detail {
namespace {

event convert_in_place(const transfer& job, std::span<const record_range> ranges,
                       const command_stream& stream) {
  const record_range mapped = hull(ranges);
  std::deque<mapped_region> regions;
  for (const std::size_t column : job.what.columns()) {
    const byte_rows at = job.device.rows(column, mapped);
    regions.emplace_back(stream, job.device.buffers[column],
                         job.is_upload() ? CL_MAP_WRITE : CL_MAP_READ, at.offset, at.extent());
  }
  column_image image{std::vector<std::byte*>(job.device.buffers.size()), job.device.capacity};
  for (std::size_t index = 0; index < regions.size(); ++index) {
    image.data[job.what.columns()[index]] = regions[index].data();
  }

  std::vector<host_run> runs;
  for (const record_range& range : ranges) {
    runs.push_back({job.record(range.first), range.first - mapped.first, range.count});
  }
  convert_on_host(job.way, job.what, image, runs);
  event last;
  for (mapped_region& each : regions) last = each.unmap();
  return last;
}

}  // namespace

void plan_mapped(transfer_plan& plan, const transfer& job, std::vector<record_range> ranges) {
  for (const record_range& range : ranges) plan.bytes += range.count * job.what.device_size();
  plan.steps.push_back({.on_link = [&job, ranges = std::move(ranges)](const step_resources& with) {
    return convert_in_place(job, ranges, with.stream);
  }});
}

}  // namespace clsoa::detail
