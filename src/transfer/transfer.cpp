#include "transfer/transfer.hpp"

#include "transfer/paths.hpp"
#include "transfer/tuning.hpp"

#include <vector>

namespace clsoa::detail {
namespace {

class main_lane_service final : public service {
 public:
  explicit main_lane_service(runtime& owner) : lane_(owner) {}
  void trim() override { lane_.trim(); }
  lane& get() { return lane_; }

 private:
  lane lane_;
};

/// A full device must still give its records back, so a path that needs scratch memory there may
/// yield to one that needs none.
std::size_t staged_if_full(std::size_t (*path)(const transfer&, lane&), const transfer& job,
                           lane& through) {
  try {
    const finish_on_failure guard(through.stream());
    return path(job, through);
  } catch (const error& failure) {
    if (failure.status() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
  }
  return transfer_staged(job, through);
}

std::size_t transfer_short_runs(const transfer& job, lane& through) {
  const bool fragmented =
      job.ranges.size() > 1 && job.ranges.size() * job.what.columns().size() > tuning.max_commands;
  if (fragmented && through.can_map()) return transfer_mapped(job, through);
  if (fragmented && job.is_upload() && job.what.fills_its_columns()) {
    return staged_if_full(upload_scattered, job, through);
  }
  return transfer_staged(job, through);
}

}  // namespace

bool gains_from_pinning(const runtime& owner, const selection& what, std::size_t count) {
  return !owner.caps().shared_memory && count * what.host_size() >= tuning.kernel_threshold &&
         (what.is_whole_record() || what.is_verbatim());
}

std::size_t perform(const transfer& job, lane& through) {
  const auto held = through.lock();
  const finish_on_failure guard(through.stream());
  const runtime& owner = through.owner();

  std::size_t moved = 0;
  std::vector<record_range> rest;
  for (const record_range& range : job.ranges) {
    const transfer part = job.restricted_to({&range, 1});
    if (through.can_map() && range.count * job.what.device_size() >= tuning.map_threshold) {
      moved += transfer_mapped(part, through);
    } else if (gains_from_pinning(owner, job.what, range.count)) {
      moved += staged_if_full(transfer_raw, part, through);
    } else {
      rest.push_back(range);
    }
  }
  if (!rest.empty()) moved += transfer_short_runs(job.restricted_to(rest), through);
  return moved;
}

lane& main_lane(runtime& owner) { return owner.use<main_lane_service>().get(); }

}  // namespace clsoa::detail
