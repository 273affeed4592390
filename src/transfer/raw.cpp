#include "runtime/thread_pool.hpp"
#include "transfer/batches.hpp"
#include "transfer/device_convert.hpp"
#include "transfer/paths.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <vector>

namespace clsoa::detail {
namespace {

/// One read or write. The records of a window are split after its last piece, or joined before its
/// first.
struct piece {
  std::byte* host;
  buffer_rows device;
  record_range window;
  bool opens_window;
  bool closes_window;
};

class raw_transfer {
 public:
  raw_transfer(const transfer& job, lane& through)
      : job_(job),
        lane_(through),
        range_(job.ranges.front()),
        record_size_(job.what.host_size()),
        verbatim_(job.what.is_verbatim()),
        pinned_(find_pin(through.owner(), job.record(range_.first), bytes())) {}

  [[nodiscard]] std::size_t bytes() const { return range_.count * record_size_; }

  void run() {
    const std::vector<piece> pieces = plan();
    if (pinned_) {
      event last;
      for (const piece& each : pieces) last = enqueue(each, each.host);
      wait(last);
    } else if (job_.is_upload()) {
      for (const piece& each : pieces) {
        slot& place = lane_.next_slot(each.device.row_size);
        parallel_copy(place.data.get(), each.host, each.device.row_size);
        place.busy_until = enqueue(each, place.data.get());
        lane_.stream().flush();
      }
    } else {
      download_through_ring(pieces);
    }
  }

 private:
  std::vector<piece> plan() {
    const std::size_t per_window =
        verbatim_ ? range_.count
                  : std::clamp<std::size_t>(tuning.window / record_size_, 1, range_.count);
    cl_mem buffer = verbatim_ ? job_.device.buffers[job_.what.columns().front()].get()
                              : lane_.window(per_window * record_size_);
    // Several pieces even for a modest transfer, so that copying overlaps the link.
    const std::size_t most =
        pinned_ ? bytes() : std::clamp(round_up(bytes() / 8, 4096), tuning.slot / 8, tuning.slot);

    std::vector<piece> pieces;
    for (std::size_t first = range_.first; first < range_.end(); first += per_window) {
      const record_range window{first, std::min(per_window, range_.end() - first)};
      const std::size_t size = window.count * record_size_;
      const std::size_t base = verbatim_ ? first * record_size_ : 0;
      for (std::size_t done = 0; done < size; done += most) {
        pieces.push_back({job_.record(first) + done,
                          {buffer, base + done, std::min(most, size - done)},
                          window,
                          !verbatim_ && done == 0,
                          !verbatim_ && done + most >= size});
      }
    }
    return pieces;
  }

  event enqueue(const piece& each, std::byte* host) {
    const command_stream& stream = lane_.stream();
    if (!job_.is_upload()) {
      if (each.opens_window) {
        join_records(lane_.owner(), stream, job_.device, each.window, each.device.buffer);
      }
      return stream.read(each.device, host);
    }
    event written = stream.write(each.device, host);
    if (each.closes_window) {
      split_records(lane_.owner(), stream, each.device.buffer, job_.device, job_.what.columns(),
                    each.window);
    }
    return written;
  }

  void download_through_ring(const std::vector<piece>& pieces) {
    read_through_ring(
        lane_, pieces.size(),
        [&](std::size_t index) -> slot& {
          slot& place = lane_.next_slot(pieces[index].device.row_size);
          place.busy_until = enqueue(pieces[index], place.data.get());
          return place;
        },
        [&](std::size_t index, const slot& place) {
          parallel_copy(pieces[index].host, place.data.get(), pieces[index].device.row_size);
        });
  }

  const transfer& job_;
  lane& lane_;
  record_range range_;
  std::size_t record_size_;
  bool verbatim_;
  std::shared_ptr<pin> pinned_;
};

}  // namespace

std::size_t transfer_raw(const transfer& job, lane& through) {
  raw_transfer work(job, through);
  const finish_on_failure before_unpinning(through.stream());
  work.run();
  return work.bytes();
}

}  // namespace clsoa::detail
