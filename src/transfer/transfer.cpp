#include "transfer/transfer.hpp"

#include "schema/text.hpp"
#include "transfer/transfer_pipeline.hpp"

#include <utility>

namespace clsoa::detail {
namespace {

std::size_t run_alone(transfer_plan plan, direction way, staging_buffers& staging) {
  // With several windows, a second queue keeps the link busy while a kernel converts.
  transfer_pipeline pipeline(staging, way, plan.windows > 1 ? queues::two : queues::one);
  pipeline.add(std::move(plan));
  return pipeline.finish_oldest();
}

std::size_t run_somehow(const transfer& job, staging_buffers& staging) {
  try {
    return run_alone(plan_transfer(job, staging, true), job.way, staging);
  } catch (const error& failure) {
    if (failure.status() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
  }
  // A full device must still give its records back.
  return run_alone(plan_transfer(job, staging, false), job.way, staging);
}

}  // namespace

void perform(const transfer& job, staging_buffers& staging) {
  const auto run = [&] {
    return in_context(
        [&] {
          return concat(job.is_upload() ? "uploading" : "downloading", " records of ",
                        job.device.type().display_name());
        },
        [&] { return run_somehow(job, staging); });
  };
  tracer* trace = tracing();
  job.meter.add(job.way, trace == nullptr
                             ? run()
                             : trace->transfer({&job.meter, *job.device.layout, staging.stream(),
                                                job.way, job.cause, job.what.columns(), job.ranges,
                                                job.host, job.host_first},
                                               run));
}

void perform(const transfer& job, runtime& owner) { perform(job, owner.use<staging_buffers>()); }

}  // namespace clsoa::detail
