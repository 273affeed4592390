#include "transfer/device_convert.hpp"
#include "transfer/transfer_plan.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

constexpr std::size_t page = 4096;

/// Moves `size` bytes between `host` and a buffer: `column`, or the step's window if that is null.
transfer_step crossing(direction way, std::byte* host, bool is_pinned, cl_mem column,
                       byte_rows bytes) {
  transfer_step step;
  step.on_link = [=](const step_resources& with) {
    const buffer_rows at{column != nullptr ? column : with.window, bytes};
    std::byte* const pinned = is_pinned ? host : with.slot;
    return way == direction::upload ? with.stream.write(at, pinned) : with.stream.read(at, pinned);
  };
  if (is_pinned) return step;
  step.slot_size = bytes.size;
  step.on_host = [=](const step_resources& with) {
    return way == direction::upload ? start_copy(with.slot, host, bytes.size, way)
                                    : start_copy(host, with.slot, bytes.size, way);
  };
  return step;
}

/// An upload's records are split once the last step has written them, and a download's are joined
/// before the first step reads them.
void pass_through_window(std::span<transfer_step> steps, const transfer& job, record_range records,
                         runtime& owner) {
  for (transfer_step& each : steps) each.window_size = records.count * job.what.host_size();
  steps.front().opens_window = true;
  steps.back().closes_window = true;
  (job.is_upload() ? steps.back() : steps.front()).on_device =
      [&job, &owner, records](const step_resources& with) {
        const device_columns window(job.device.type(), with.window);
        if (job.is_upload()) {
          convert_records(owner, with.stream, window, job.device, job.what.columns(),
                          {records.count, 0, records.first});
        } else {
          convert_records(owner, with.stream, job.device, window, window.layout->all_columns(),
                          {records.count, records.first});
        }
      };
}

}  // namespace

void plan_raw(transfer_plan& plan, const transfer& job, record_range range, runtime& owner) {
  const std::size_t record_size = job.what.host_size();
  const std::size_t bytes = range.count * record_size;
  plan.bytes += bytes;
  const std::shared_ptr<pin> pinned = find_pin(owner, job.record(range.first), bytes);
  if (pinned) plan.pins.push_back(pinned);
  // Even a modest transfer gets two steps, so that copying overlaps the link.
  const std::size_t limit = pinned ? bytes : std::min(round_up(bytes / 2 + 1, page), tuning.slot);

  cl_mem column = job.what.is_verbatim() ? job.device[job.what.columns().front()] : nullptr;
  const std::size_t per_window =
      column != nullptr ? range.count : std::max<std::size_t>(tuning.window / record_size, 1);
  for (std::size_t first = range.first; first < range.end(); first += per_window) {
    const record_range records{first, std::min(per_window, range.end() - first)};
    const std::size_t size = records.count * record_size;
    const std::size_t pieces = (size + limit - 1) / limit;
    const std::size_t most = round_up((size + pieces - 1) / pieces, page);
    const std::size_t base = column != nullptr ? first * record_size : 0;
    const std::size_t earlier_steps = plan.steps.size();
    for (std::size_t done = 0; done < size; done += most) {
      plan.steps.push_back(crossing(job.way, job.record(first) + done, pinned != nullptr, column,
                                    {base + done, std::min(most, size - done)}));
    }
    if (column != nullptr) continue;
    pass_through_window(std::span(plan.steps).subspan(earlier_steps), job, records, owner);
    ++plan.windows;
  }
}

}  // namespace clsoa::detail
