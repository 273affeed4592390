#include "transfer/raw_plan.hpp"

#include "transfer/tuning.hpp"

#include <algorithm>

namespace clsoa::detail {

raw_plan::raw_plan(const transfer& job, const runtime& owner)
    : bytes(job.hull().count * job.what.host_size()),
      pinned(find_pin(owner, job.record(job.hull().first), bytes)),
      column(job.what.is_verbatim() ? job.device.buffers[job.what.columns().front()].get()
                                    : nullptr) {
  const record_range range = job.hull();
  const std::size_t record_size = job.what.host_size();
  const bool windowed = column == nullptr;
  const std::size_t per_window =
      windowed ? std::max<std::size_t>(tuning.window / record_size, 1) : range.count;
  constexpr std::size_t page = 4096;
  // Two pieces even for a modest transfer, so that copying overlaps the link.
  const std::size_t limit = pinned ? bytes : std::min(round_up(bytes / 2 + 1, page), tuning.slot);

  for (std::size_t first = range.first; first < range.end(); first += per_window) {
    const record_range window{first, std::min(per_window, range.end() - first)};
    const std::size_t size = window.count * record_size;
    const std::size_t count = (size + limit - 1) / limit;
    const std::size_t most = round_up((size + count - 1) / count, page);
    const std::size_t base = windowed ? 0 : first * record_size;
    for (std::size_t done = 0; done < size; done += most) {
      pieces.push_back({job.record(first) + done, base + done, std::min(most, size - done), window,
                        windowed && done == 0, windowed && done + most >= size});
    }
  }
}

}  // namespace clsoa::detail
