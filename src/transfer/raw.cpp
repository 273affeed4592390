#include "runtime/thread_pool.hpp"
#include "transfer/device_convert.hpp"
#include "transfer/paths.hpp"
#include "transfer/ring.hpp"
#include "transfer/tuning.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace clsoa::detail {
namespace {

/// One read or write. A window's records are split after its last piece, or joined before its
/// first.
struct piece {
  std::byte* host;
  buffer_rows device;
  record_range window;
  std::size_t turn;  ///< Which of the lane's window buffers it uses.
  bool opens_window;
  bool closes_window;
};

/// Where windows alternate between two buffers, the link has a queue of its own, so that it stays
/// busy with one window while a kernel works on the other.
class raw_transfer {
 public:
  raw_transfer(const transfer& job, lane& through)
      : job_(job),
        lane_(through),
        range_(job.ranges.front()),
        record_size_(job.what.host_size()),
        verbatim_(job.what.is_verbatim()),
        per_window_(verbatim_ ? range_.count
                              : std::clamp<std::size_t>(through.window_size() / record_size_, 1,
                                                        range_.count)),
        kernels_(through.stream()),
        link_(through.window_count() > 1 && per_window_ < range_.count ? through.link_stream()
                                                                       : kernels_),
        pinned_(find_pin(through.owner(), job.record(range_.first), bytes())) {}

  [[nodiscard]] std::size_t bytes() const { return range_.count * record_size_; }

  void run() {
    const finish_on_failure before_unpinning(link_);
    const std::vector<piece> pieces = plan();
    if (job_.is_upload() && &link_ != &kernels_) hand_over(kernels_.marker(), kernels_, link_);
    if (pinned_) {
      event last;
      for (const piece& each : pieces) last = enqueue(each, each.host);
      wait(last);
    } else if (job_.is_upload()) {
      upload_through_ring(pieces);
    } else {
      download_through_ring(pieces);
    }
    if (&link_ != &kernels_) link_.finish();  // Nobody else would hear of a failure there.
  }

 private:
  std::vector<piece> plan() {
    // Two pieces even for a modest transfer, so that copying overlaps the link.
    const std::size_t most =
        pinned_ ? bytes() : std::min(round_up(bytes() / 2 + 1, 4096), tuning.slot);
    std::vector<piece> pieces;
    for (std::size_t first = range_.first; first < range_.end(); first += per_window_) {
      const std::size_t turn = (first - range_.first) / per_window_ % lane_.window_count();
      const record_range window{first, std::min(per_window_, range_.end() - first)};
      const std::size_t size = window.count * record_size_;
      cl_mem buffer = verbatim_ ? job_.device.buffers[job_.what.columns().front()].get()
                                : lane_.window(turn, size);
      const std::size_t base = verbatim_ ? first * record_size_ : 0;
      for (std::size_t done = 0; done < size; done += most) {
        pieces.push_back({job_.record(first) + done,
                          {buffer, base + done, std::min(most, size - done)},
                          window,
                          turn,
                          !verbatim_ && done == 0,
                          !verbatim_ && done + most >= size});
      }
    }
    return pieces;
  }

  static void hand_over(const event& done, const command_stream& from, const command_stream& to) {
    if (!done || &from == &to) return;
    from.flush();  // Otherwise the other queue may wait for ever.
    to.wait_for(done.get());
  }

  event enqueue(const piece& each, std::byte* host) {
    return job_.is_upload() ? enqueue_write(each, host) : enqueue_read(each, host);
  }

  event enqueue_write(const piece& each, const std::byte* host) {
    if (each.opens_window) hand_over(window_free_[each.turn], kernels_, link_);
    event written = link_.write(each.device, host);
    link_.flush();
    if (each.closes_window) {
      hand_over(written, link_, kernels_);
      window_free_[each.turn] = split_records(lane_.owner(), kernels_, each.device.buffer,
                                              job_.device, job_.what.columns(), each.window);
      kernels_.flush();
    }
    return written;
  }

  event enqueue_read(const piece& each, std::byte* host) {
    if (each.opens_window) {
      hand_over(window_free_[each.turn], link_, kernels_);
      hand_over(join_records(lane_.owner(), kernels_, job_.device, each.window, each.device.buffer),
                kernels_, link_);
    }
    window_free_[each.turn] = link_.read(each.device, host);
    link_.flush();
    return window_free_[each.turn];
  }

  void upload_through_ring(const std::vector<piece>& pieces) {
    write_through_ring(
        lane_, pieces.size(),
        [&](std::size_t index) -> slot_in_use {
          const piece& each = pieces[index];
          slot& place = lane_.next_slot(each.device.row_size);
          return {&place, start_copy(place.data.get(), each.host, each.device.row_size, job_.way)};
        },
        [&](std::size_t index, slot& place) {
          place.busy_until = enqueue_write(pieces[index], place.data.get());
        });
  }

  void download_through_ring(const std::vector<piece>& pieces) {
    read_through_ring(
        lane_, pieces.size(),
        [&](std::size_t index) -> slot& {
          slot& place = lane_.next_slot(pieces[index].device.row_size);
          place.busy_until = enqueue_read(pieces[index], place.data.get());
          return place;
        },
        [&](std::size_t index, const slot& place) {
          return start_copy(pieces[index].host, place.data.get(), pieces[index].device.row_size,
                            job_.way);
        });
  }

  const transfer& job_;
  lane& lane_;
  record_range range_;
  std::size_t record_size_;
  bool verbatim_;
  std::size_t per_window_;
  const command_stream& kernels_;
  const command_stream& link_;
  std::shared_ptr<pin> pinned_;
  std::array<event, 2> window_free_;
};

}  // namespace

std::size_t transfer_raw(const transfer& job, lane& through) {
  raw_transfer work(job, through);
  work.run();
  return work.bytes();
}

}  // namespace clsoa::detail
