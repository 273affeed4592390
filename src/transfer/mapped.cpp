#include "runtime/mapped_region.hpp"
#include "transfer/host_convert.hpp"
#include "transfer/paths.hpp"

#include <deque>
#include <vector>

namespace clsoa::detail {

std::size_t transfer_mapped(const transfer& job, const lane& through) {
  const record_range hull = job.hull();
  std::deque<mapped_region> regions;
  for (const std::size_t column : job.what.columns()) {
    const buffer_rows at = job.device.rows(column, hull, 0);
    regions.emplace_back(through.stream(), job.device.buffers[column],
                         job.is_upload() ? CL_MAP_WRITE : CL_MAP_READ, at.offset,
                         (at.rows - 1) * at.pitch + at.row_size);
  }
  column_image image{std::vector<std::byte*>(job.device.buffers.size()), job.device.capacity};
  for (std::size_t index = 0; index < regions.size(); ++index) {
    image.data[job.what.columns()[index]] = regions[index].data();
  }

  std::vector<conversion> parts;
  std::size_t count = 0;
  for (const record_range& range : job.ranges) {
    parts.push_back({job.record(range.first), range.first - hull.first, range.count});
    count += range.count;
  }
  convert(job.way, job.what, image, parts);
  for (mapped_region& each : regions) each.unmap();
  return count * job.what.device_size();
}

}  // namespace clsoa::detail
