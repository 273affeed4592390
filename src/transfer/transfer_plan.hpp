#pragma once

#include "runtime/pinning.hpp"
#include "runtime/thread_pool.hpp"
#include "transfer/staging_buffers.hpp"
#include "transfer/transfer.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace clsoa::detail {

/// What the pipeline gives a step to work with.
struct step_resources {
  const command_stream& stream;
  std::byte* slot;
  cl_mem window;
};

/// A piece of a transfer. It has up to three stages: an upload goes from the host over the link to
/// the device, and a download the other way.
struct transfer_step {
  std::size_t slot_size = 0;  ///< It has a slot on the host and on the link, unless this is zero.
  /// It has a window on the link and on the device, unless this is zero. Consecutive steps may
  /// share a window, which the first of them opens and the last closes.
  std::size_t window_size = 0;
  bool opens_window = false;
  bool closes_window = false;

  std::function<parallel_job(const step_resources&)> on_host{};
  /// Returns the last command that it enqueued.
  std::function<event(const step_resources&)> on_link{};
  std::function<void(const step_resources&)> on_device{};
};

/// The steps of one transfer, which must outlive them.
struct transfer_plan {
  std::vector<transfer_step> steps;
  std::size_t bytes = 0;    ///< What will cross the link.
  std::size_t windows = 0;  ///< How many the steps open.
  /// The pins of those of the program's records that the link reaches directly.
  std::vector<std::shared_ptr<pin>> pins;
};

/// Chooses the fastest path for each run of records.
transfer_plan plan_transfer(const transfer& job, const staging_buffers& staging,
                            bool may_use_windows);

// Each path adds the steps for some of the job's records.

/// The host maps the columns and works on them in place. This is for shared memory.
void plan_mapped(transfer_plan& plan, const transfer& job, std::vector<record_range> ranges);

/// The host splits or joins within slots. This is for small transfers, and for some of the fields.
void plan_staged(transfer_plan& plan, const transfer& job, std::span<const record_range> ranges);

/// One run of records crosses as it is, and a kernel converts it if the columns' bytes differ.
void plan_raw(transfer_plan& plan, const transfer& job, record_range range, runtime& owner);

/// Many short runs are uploaded together with their indices, and a kernel scatters them.
void plan_scattered(transfer_plan& plan, const transfer& job, std::span<const record_range> ranges,
                    runtime& owner);

}  // namespace clsoa::detail
