#include "runtime/command_log.hpp"

#include "runtime/status.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace clsoa::detail {

cl_int execution_status(cl_event command) noexcept {
  cl_int status = CL_COMPLETE;
  const cl_int asked =
      retry_once(clGetEventInfo, command, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS},
                 sizeof(status), &status, nullptr);
  return asked == CL_SUCCESS ? status : asked;
}

command_log::~command_log() {
  for (position at = first_; at < end_; ++at) {
    if (cl_event command = ring_[at % capacity]) release_object(command);
  }
}

void command_log::add(cl_event command, bool is_launch) noexcept {
  const cl_int retained = retry_once(clRetainEvent, command);
  std::unique_lock lock(mutex_);
  while (end_ - first_ == capacity) wait_until(first_ + capacity / 2, lock);
  const position at = end_;
  end_.store(at + 1, std::memory_order_release);
  is_launch_[at % capacity] = is_launch;
  if (retained == CL_SUCCESS) {
    ring_[at % capacity] = command;
  } else {
    note(at, retained);
  }
  // Asking after a command can be slow, so it is done seldom, and not for the latest.
  constexpr position interval = 64;
  constexpr position likely_pending = 4;
  if (end_ % interval != 0) return;
  ask_voucher(end_ - likely_pending);
  drop_ended(end_ - likely_pending);
}

void command_log::fail(position at, cl_int status) noexcept {
  const std::scoped_lock lock(mutex_);
  note(at, status);
}

std::optional<command_log::position> command_log::find(cl_event command) const noexcept {
  if (command == nullptr) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  for (position after = end_; after > first_; --after) {
    if (ring_[(after - 1) % capacity] == command) return after - 1;
  }
  return std::nullopt;
}

handle<cl_event> command_log::event_at(position at) const {
  const std::scoped_lock lock(mutex_);
  return handle<cl_event>::retain(at < first_ ? nullptr : ring_[at % capacity]);
}

bool command_log::has_ended(position at) noexcept {
  cl_event& command = ring_[at % capacity];
  if (command == nullptr) return true;
  const bool vouches = launches_vouch_ && is_launch_[at % capacity];
  const cl_int status = vouches && at < vouched_until_ ? CL_COMPLETE : execution_status(command);
  if (status > CL_COMPLETE) return false;
  if (vouches && status == CL_COMPLETE) vouched_until_ = std::max(vouched_until_, at);
  if (status < CL_COMPLETE) note(at, status);
  release_object(std::exchange(command, nullptr));
  return true;
}

void command_log::ask_voucher(position before) noexcept {
  if (!launches_vouch_) return;
  while (before > first_ && !is_launch_[(before - 1) % capacity]) --before;
  if (before > first_) has_ended(before - 1);
}

void command_log::drop_ended(position before) noexcept {
  while (first_ < before && has_ended(first_)) ++first_;
}

void command_log::note(position at, cl_int status) noexcept {
  const bool is_tainted = !failures_.empty() && failures_.back().at <= at && at < tainted_until_;
  if (unreported_ ? unreported_->at <= at : is_tainted) return;
  unreported_ = failure{at, status};
  noted_ = failures_.size() + 1;
}

void command_log::collect(position end) noexcept {
  const std::scoped_lock lock(mutex_);
  ask_voucher(end);
  // Two threads may log in another order than they enqueued, so a pending command ends no search.
  for (position at = first_; at < end; ++at) {
    if (has_ended(at) && at == first_) ++first_;
  }
}

void command_log::wait_until(position end) noexcept {
  std::unique_lock lock(mutex_);
  wait_until(end, lock);
}

void command_log::wait_until(position end, std::unique_lock<std::mutex>& lock) noexcept {
  ask_voucher(end);
  for (drop_ended(end); first_ < end; drop_ended(end)) {
    cl_event last = ring_[(has_ended(end - 1) ? first_.load() : end - 1) % capacity];
    if (clRetainEvent(last) != CL_SUCCESS) continue;
    // The command may be waiting for a thread that needs the lock.
    lock.unlock();
    clWaitForEvents(1, &last);
    release_object(last);
    lock.lock();
  }
}

cl_int command_log::failure_before(position end, std::size_t known) const noexcept {
  if (noted_ == known) return CL_SUCCESS;
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = known; index < failures_.size(); ++index) {
    if (failures_[index].at < end) return failures_[index].status;
  }
  return unreported_ && unreported_->at < end ? unreported_->status : CL_SUCCESS;
}

void command_log::mark_reported() noexcept {
  if (!unreported_) return;
  try {
    failures_.push_back(*unreported_);
  } catch (const std::bad_alloc&) {
    return;  // The failure stays unreported, so the next call reports it again.
  }
  unreported_.reset();
  tainted_until_ = end_;
  reported_ = failures_.size();
}

void command_log::throw_failure(std::size_t index) {
  const std::scoped_lock lock(mutex_);
  const cl_int status = index < failures_.size() ? failures_[index].status : unreported_->status;
  mark_reported();
  throw error(concat("a kernel or transfer on the queue failed with ", status_name(status),
                     "; what it and the commands behind it wrote is lost"),
              status);
}

void command_log::acknowledge() noexcept {
  collect(now());
  const std::scoped_lock lock(mutex_);
  mark_reported();
}

}  // namespace clsoa::detail
