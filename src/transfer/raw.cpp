#include "runtime/thread_pool.hpp"
#include "transfer/device_convert.hpp"
#include "transfer/paths.hpp"
#include "transfer/raw_plan.hpp"
#include "transfer/ring.hpp"

#include <vector>

namespace clsoa::detail {
namespace {

/// Where there are several windows, the link has a queue of its own, so that it stays busy with one
/// while a kernel works on another.
class raw_transfer {
 public:
  raw_transfer(const transfer& job, const raw_plan& plan, lane& through)
      : job_(job),
        plan_(plan),
        lane_(through),
        kernels_(through.stream()),
        link_(plan.pieces.front().window.count < job.hull().count ? through.link_stream()
                                                                  : kernels_),
        window_free_(through.window_count()) {
    // A shortage must show before any record is written.
    for (const piece& each : plan.pieces) buffer_of(each);
  }

  void run() {
    const finish_on_failure before_unpinning(link_);
    if (job_.is_upload() && &link_ != &kernels_) hand_over(kernels_.marker(), kernels_, link_);
    if (plan_.pinned) {
      event last;
      for (const piece& each : plan_.pieces) last = enqueue(each, each.host);
      wait(last);
    } else if (job_.is_upload()) {
      upload_through_ring(plan_.pieces);
    } else {
      download_through_ring(plan_.pieces);
    }
    if (&link_ != &kernels_) link_.finish();  // Nobody else would hear of a failure there.
  }

 private:
  static void hand_over(const event& done, const command_stream& from, const command_stream& to) {
    if (!done || &from == &to) return;
    from.flush();  // Otherwise the other queue may wait for ever.
    to.wait_for(done.get());
  }

  [[nodiscard]] std::size_t turn_of(const piece& each) const {
    return (each.window.first - job_.hull().first) / plan_.pieces.front().window.count;
  }

  cl_mem buffer_of(const piece& each) {
    if (plan_.column != nullptr) return plan_.column;
    return lane_.window(turn_of(each), each.window.count * job_.what.host_size());
  }

  event enqueue(const piece& each, std::byte* host) {
    const buffer_rows at{buffer_of(each), each.offset, each.size};
    event& window_free = window_free_[turn_of(each) % window_free_.size()];
    return job_.is_upload() ? enqueue_write(each, host, at, window_free)
                            : enqueue_read(each, host, at, window_free);
  }

  event enqueue_write(const piece& each, const std::byte* host, const buffer_rows& to,
                      event& window_free) {
    if (each.opens_window) hand_over(window_free, kernels_, link_);
    event written = link_.write(to, host);
    link_.flush();
    if (each.closes_window) {
      hand_over(written, link_, kernels_);
      window_free = split_records(lane_.owner(), kernels_, to.buffer, job_.device,
                                  job_.what.columns(), each.window);
      kernels_.flush();
    }
    return written;
  }

  event enqueue_read(const piece& each, std::byte* host, const buffer_rows& from,
                     event& window_free) {
    if (each.opens_window) {
      hand_over(window_free, link_, kernels_);
      hand_over(join_records(lane_.owner(), kernels_, job_.device, each.window, from.buffer),
                kernels_, link_);
    }
    window_free = link_.read(from, host);
    link_.flush();
    return window_free;
  }

  void upload_through_ring(const std::vector<piece>& pieces) {
    write_through_ring(
        lane_, pieces.size(),
        [&](std::size_t index) -> slot_in_use {
          const piece& each = pieces[index];
          slot& place = lane_.next_slot(each.size);
          return {&place, start_copy(place.data.get(), each.host, each.size, job_.way)};
        },
        [&](std::size_t index, slot& place) {
          place.busy_until = enqueue(pieces[index], place.data.get());
        });
  }

  void download_through_ring(const std::vector<piece>& pieces) {
    read_through_ring(
        lane_, pieces.size(),
        [&](std::size_t index) -> slot& {
          slot& place = lane_.next_slot(pieces[index].size);
          place.busy_until = enqueue(pieces[index], place.data.get());
          return place;
        },
        [&](std::size_t index, const slot& place) {
          return start_copy(pieces[index].host, place.data.get(), pieces[index].size, job_.way);
        });
  }

  const transfer& job_;
  const raw_plan& plan_;
  lane& lane_;
  const command_stream& kernels_;
  const command_stream& link_;
  std::vector<event> window_free_;
};

}  // namespace

std::size_t transfer_raw(const transfer& job, lane& through) {
  const raw_plan plan(job, through.owner());
  raw_transfer(job, plan, through).run();
  return plan.bytes;
}

}  // namespace clsoa::detail
