#include "transfer/transfer_pipeline.hpp"

#include <utility>

namespace clsoa::detail {

transfer_pipeline::transfer_pipeline(staging_buffers& staging, direction way, queues count)
    : staging_(staging),
      lock_(staging.lock()),
      uploads_(way == direction::upload),
      kernels_(staging.stream()),
      link_(count == queues::two ? staging.link_stream() : kernels_),
      stages_{{{uploads_ ? place::host : place::device},
               {place::link},
               {uploads_ ? place::device : place::host}}} {
  if (count == queues::one) return;
  // Earlier commands may still be using the columns or the windows.
  const event earlier = kernels_.barrier();
  kernels_.flush();
  link_.wait_for(earlier.get());
}

void transfer_pipeline::add(transfer_plan plan) {
  for (const transfer_step& step : plans_.emplace_back(std::move(plan)).steps) {
    steps_.push_back({step});
  }
}

std::optional<std::size_t> transfer_pipeline::advance() {
  bool has_moved = false;
  std::size_t arrived = steps_.size();
  for (stage& each : stages_) {
    has_moved = serve(each, arrived) || has_moved;
    arrived = each.finished;
  }
  if (has_moved) idle_ = {};
  if (arrived >= plans_.front().steps.size()) return retire_oldest();
  if (!has_moved) idle_.pause();
  return std::nullopt;
}

std::size_t transfer_pipeline::finish_oldest() {
  for (;;) {
    // Polling costs a core, and gains nothing once a single step is left.
    may_block_ = stages_.back().finished + 1 == steps_.size();
    if (const std::optional<std::size_t> bytes = advance()) return *bytes;
  }
}

/// The first `arrived` steps have reached this stage. Returns whether anything was done there.
bool transfer_pipeline::serve(stage& here, std::size_t arrived) {
  const std::size_t before = here.started + here.finished;
  for (; here.started < arrived && take_resources(here.at, steps_[here.started]); ++here.started) {
    start(here.at, steps_[here.started]);
  }
  for (; here.finished < here.started; ++here.finished) {
    running_step& oldest = steps_[here.finished];
    if (oldest.host_work.do_one_task()) return true;
    if (!has_ended(here.at, oldest)) break;
    release_resources(here.at, oldest);
  }
  return here.started + here.finished != before;
}

// Slots and windows are taken and given back in order, so counting them is enough.
bool transfer_pipeline::take_resources(place at, running_step& each) {
  if (each.step.slot_size > 0 && at == (uploads_ ? place::host : place::link)) {
    std::optional<pinned_pool::loan> slot = staging_.take_slot(each.step.slot_size, slots_taken_);
    if (!slot) return false;
    each.slot = std::move(*slot);
    ++slots_taken_;
  }
  if (each.step.window_size > 0 && at == (uploads_ ? place::link : place::device)) {
    if (each.step.opens_window) {
      if (windows_opened_ - windows_closed_ == staging_.window_count()) return false;
      window_ = staging_.window(windows_opened_++, each.step.window_size);
    }
    each.window = window_;
  }
  return true;
}

void transfer_pipeline::start(place at, running_step& each) {
  const transfer_step& step = each.step;
  const step_resources with{at == place::device ? kernels_ : link_, each.slot.data(),
                            each.window.get()};
  if (at == place::host && step.on_host) {
    each.host_work = step.on_host(with);
  } else if (at == place::link) {
    each.command = step.on_link(with);
    link_.flush();
  } else if (at == place::device && step.on_device) {
    step.on_device(with);
    if (&link_ != &kernels_) each.command = kernels_.barrier();
    kernels_.flush();
  }
}

/// Throws clsoa::error if the step's command has failed.
bool transfer_pipeline::has_ended(place at, const running_step& each) {
  if (at == place::host) return each.host_work.has_ended();
  if (!each.command || (uploads_ && &link_ == &kernels_)) return true;
  if (!may_block_) {
    const cl_int status = execution_status(each.command.get());
    if (status > CL_COMPLETE) return false;
    check(status, "waiting for the device");
  }
  wait(each.command);  // Only a wait promises that others see what the command wrote.
  return true;
}

void transfer_pipeline::release_resources(place at, running_step& each) {
  each.host_work.finish();
  event command = std::exchange(each.command, {});
  if (at == place::link && uploads_ && &link_ == &kernels_) {
    if (each.step.slot_size == 0) last_write_ = command;
    if (each.step.slot_size > 0) staging_.release_after(command, std::move(each.slot));
  }
  if (each.step.slot_size > 0 && at == (uploads_ ? place::link : place::host)) {
    each.slot = {};
    --slots_taken_;
  }
  if (at == (uploads_ ? place::device : place::link)) {
    each.window = {};
    if (each.step.closes_window) ++windows_closed_;
  }
}

std::size_t transfer_pipeline::retire_oldest() {
  const transfer_plan& plan = plans_.front();
  if (!plan.pins.empty()) wait(last_write_);
  if (&link_ != &kernels_) {
    // A barrier may succeed behind a kernel that failed.
    for (const command_stream* each : {&kernels_, &link_}) each->confirm(each->log().reported());
  }
  if (!uploads_) staging_.release_slots();

  const std::size_t count = plan.steps.size();
  const std::size_t bytes = plan.bytes;
  for (std::size_t index = 0; index < count; ++index) steps_.pop_front();
  for (stage& each : stages_) {
    each.started -= count;
    each.finished -= count;
  }
  plans_.pop_front();
  return bytes;
}

}  // namespace clsoa::detail
