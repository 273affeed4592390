#include "transfer/conveyor.hpp"

#include "transfer/device_convert.hpp"

namespace clsoa::detail {
namespace {

/// Throws clsoa::error if the command has failed.
bool has_ended(const event& command) {
  if (!command) return true;
  const cl_int status = execution_status(command.get());
  if (status > CL_COMPLETE) return false;
  check(status, "waiting for the device");
  wait(command);  // Only a wait promises that others see what the command wrote.
  return true;
}

}  // namespace

conveyor::conveyor(lane& through, direction way)
    : lane_(through),
      held_(through.lock()),
      uploads_(way == direction::upload),
      kernels_(through.stream()),
      link_(through.link_stream()),
      stations_{{{uploads_ ? task::copy : task::convert},
                 {task::cross},
                 {uploads_ ? task::convert : task::copy}}},
      free_slots_(through.ring_size()),
      free_windows_(through.window_count()) {}

void conveyor::load(const transfer& job) {
  loads_.push_back({job, raw_plan(job, lane_.owner())});
  for (const piece& part : loads_.back().plan.pieces) items_.push_back({loads_.back(), part});
}

std::optional<std::size_t> conveyor::advance() {
  bool moved = false;
  std::size_t come = items_.size();
  for (station& each : stations_) {
    moved = serve(each, come) || moved;
    come = each.finished;
  }
  if (moved) idle_ = {};
  const std::optional<std::size_t> arrived = unload();
  if (!moved && !arrived) idle_.pause();
  return arrived;
}

/// The first `come` items have reached this station. Returns whether anything was done there.
bool conveyor::serve(station& here, std::size_t come) {
  const std::size_t before = here.started + here.finished;
  for (; here.started < come && take_room(here.does, items_[here.started]); ++here.started) {
    start(here.does, items_[here.started]);
  }
  for (; here.finished < here.started; ++here.finished) {
    item& oldest = items_[here.finished];
    if (oldest.copying.do_one_task()) return true;
    if (!oldest.copying.has_ended() || !has_ended(oldest.command)) break;
    oldest.copying.finish();
    oldest.command = {};
    give_room(here.does, oldest);
  }
  return here.started + here.finished != before;
}

// A piece needs a slot while it is copied and crosses, and a window while it crosses and is
// converted. Both are taken and given back in order, so counting them is enough.
bool conveyor::take_room(task next, item& each) {
  if (next == (uploads_ ? task::copy : task::cross)) return take_slot(each);
  if (next == (uploads_ ? task::cross : task::convert)) return take_window(each);
  return true;
}

void conveyor::give_room(task last, const item& each) {
  if (last == (uploads_ ? task::cross : task::copy) && !each.of.plan.pinned) ++free_slots_;
  if (last == (uploads_ ? task::convert : task::cross) && each.part.closes_window) ++free_windows_;
}

bool conveyor::take_slot(item& each) {
  if (each.of.plan.pinned) return true;
  if (free_slots_ == 0) return false;
  --free_slots_;
  each.staged = lane_.next_slot(each.part.size).data.get();
  return true;
}

bool conveyor::take_window(item& each) {
  if (each.of.plan.column != nullptr) return true;
  if (each.part.opens_window) {
    if (free_windows_ == 0) return false;
    --free_windows_;
    window_ =
        lane_.window(windows_opened_++, each.part.window.count * each.of.job.what.host_size());
  }
  each.buffer = window_;
  return true;
}

void conveyor::start(task next, item& each) {
  const transfer& job = each.of.job;
  const piece& part = each.part;
  switch (next) {
    case task::copy:
      if (each.of.plan.pinned) break;
      each.copying = uploads_ ? start_copy(each.staged, part.host, part.size, job.way)
                              : start_copy(part.host, each.staged, part.size, job.way);
      break;
    case task::cross: {
      const buffer_rows at{each.buffer, part.offset, part.size};
      each.command = uploads_ ? link_.write(at, each.staged) : link_.read(at, each.staged);
      link_.flush();
      break;
    }
    case task::convert:
      if (!(uploads_ ? part.closes_window : part.opens_window)) break;
      if (uploads_) {
        split_records(lane_.owner(), kernels_, each.buffer, job.device, job.what.columns(),
                      part.window);
      } else {
        join_records(lane_.owner(), kernels_, job.device, part.window, each.buffer);
      }
      each.command = kernels_.barrier();
      kernels_.flush();
      break;
  }
}

std::optional<std::size_t> conveyor::unload() {
  const std::size_t count = loads_.front().plan.pieces.size();
  if (stations_.back().finished < count) return std::nullopt;
  // A barrier may succeed behind a kernel that failed.
  for (const command_stream* each : {&kernels_, &link_}) each->confirm(each->log().reported());
  for (std::size_t index = 0; index < count; ++index) items_.pop_front();
  for (station& each : stations_) {
    each.started -= count;
    each.finished -= count;
  }
  const std::size_t bytes = loads_.front().plan.bytes;
  loads_.pop_front();
  return bytes;
}

}  // namespace clsoa::detail
