#include "transfer/batches.hpp"
#include "transfer/device_convert.hpp"
#include "transfer/transfer_plan.hpp"
#include "transfer/tuning.hpp"

#include <cstring>

namespace clsoa::detail {
namespace {

void pack_batch(const transfer& job, const batch& each, std::byte* records, std::byte* indices) {
  for (const record_range& range : each.ranges) {
    std::memcpy(records, job.record(range.first), range.count * job.what.host_size());
    records += range.count * job.what.host_size();
    for (cl_ulong index = range.first; index < range.end(); ++index, indices += sizeof(index)) {
      std::memcpy(indices, &index, sizeof(index));
    }
  }
}

}  // namespace

void plan_scattered(transfer_plan& plan, const transfer& job, std::span<const record_range> ranges,
                    runtime& owner) {
  const std::size_t record_size = job.what.host_size();
  for (const batch& each : make_batches(ranges, tuning.slot / (record_size + sizeof(cl_ulong)))) {
    const std::size_t indices_at = round_up(each.count * record_size, sizeof(cl_ulong));
    const std::size_t size = indices_at + each.count * sizeof(cl_ulong);
    plan.bytes += size;
    ++plan.windows;
    transfer_step& step = plan.steps.emplace_back(transfer_step{size, size, true, true});
    step.on_host = [&job, each, indices_at](const step_resources& with) {
      pack_batch(job, each, with.slot, with.slot + indices_at);
      return parallel_job();
    };
    step.on_link = [size](const step_resources& with) {
      return with.stream.write({with.window, {0, size}}, with.slot);
    };
    step.on_device = [&job, &owner, count = each.count, indices_at](const step_resources& with) {
      convert_records(owner, with.stream, {job.device.type(), with.window}, job.device,
                      job.what.columns(), {.count = count, .indices_at = indices_at});
    };
  }
}

}  // namespace clsoa::detail
