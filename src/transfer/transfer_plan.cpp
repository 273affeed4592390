#include "transfer/transfer_plan.hpp"

#include "transfer/tuning.hpp"

#include <utility>

namespace clsoa::detail {

bool gains_from_pinning(const runtime& owner, const selection& what, std::size_t count) {
  return !owner.caps().shared_memory && count * what.host_size() >= tuning.kernel_threshold &&
         (what.is_whole_record() || what.is_verbatim());
}

transfer_plan plan_transfer(const transfer& job, const staging_buffers& staging,
                            bool may_use_windows) {
  runtime& owner = staging.owner();
  transfer_plan plan;
  std::vector<record_range> short_runs;
  for (const record_range& range : job.ranges) {
    if (staging.can_map() && range.count * job.what.device_size() >= tuning.map_threshold) {
      plan_mapped(plan, job, {range});
    } else if (may_use_windows && gains_from_pinning(owner, job.what, range.count)) {
      plan_raw(plan, job, range, owner);
    } else {
      short_runs.push_back(range);
    }
  }
  if (short_runs.empty()) return plan;

  const bool is_fragmented =
      short_runs.size() > 1 && short_runs.size() * job.what.columns().size() > tuning.max_commands;
  if (is_fragmented && staging.can_map()) {
    plan_mapped(plan, job, std::move(short_runs));
  } else if (is_fragmented && may_use_windows && job.is_upload() && job.what.fills_its_columns()) {
    plan_scattered(plan, job, short_runs, owner);
  } else {
    plan_staged(plan, job, short_runs);
  }
  return plan;
}

}  // namespace clsoa::detail
