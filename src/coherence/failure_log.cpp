#include "coherence/failure_log.hpp"

#include <new>

namespace clsoa::detail {

void failure_log::note(queue_position at, cl_int status) noexcept {
  const std::scoped_lock lock(mutex_);
  const bool is_spoilt = !failures_.empty() && failures_.back().at <= at && at < spoilt_until_;
  if (unreported_ ? unreported_->at <= at : is_spoilt) return;
  unreported_ = failure{at, status};
  noted_ = failures_.size() + 1;
}

void failure_log::mark_reported(queue_position end) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!unreported_) return;
  try {
    failures_.push_back(*unreported_);
  } catch (const std::bad_alloc&) {
    return;  // The failure stays unreported, so the next call reports it again.
  }
  unreported_.reset();
  spoilt_until_ = end;
  reported_ = failures_.size();
}

cl_int failure_log::status_before(queue_position end, std::size_t known) const noexcept {
  if (noted_ == known) return CL_SUCCESS;
  const std::scoped_lock lock(mutex_);
  for (std::size_t index = known; index < failures_.size(); ++index) {
    if (failures_[index].at < end) return failures_[index].status;
  }
  return unreported_ && unreported_->at < end ? unreported_->status : CL_SUCCESS;
}

}  // namespace clsoa::detail
