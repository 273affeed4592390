#pragma once

#include "runtime/backoff.hpp"
#include "transfer/transfer_plan.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>

namespace clsoa::detail {

enum class queues : bool {
  /// Commands follow each other on one queue, so an upload need not wait for them.
  one,
  /// The link has a queue of its own. A transfer is finished only once all its commands are.
  two,
};

/// Runs the steps of transfers that go one way. Steps pass the three stages in order, and no stage
/// waits for another. So the link and the copying threads stay busy from one step or transfer to
/// the next, and while a conversion is held up by a running kernel.
///
/// It polls, since NVIDIA is slow to pass an event from one queue to another. If a call throws, let
/// the exception destroy the pipeline: that is what waits for its commands.
class transfer_pipeline {
 public:
  /// Holds the lock of `staging` for as long as it lives.
  transfer_pipeline(staging_buffers& staging, direction way, queues count);

  void add(transfer_plan plan);

  /// Does what can be done now, or else pauses briefly. If that finishes the oldest transfer, it
  /// returns the bytes that the transfer moved.
  std::optional<std::size_t> advance();
  /// Advances until the oldest transfer is finished. No other may be added meanwhile.
  std::size_t finish_oldest();

 private:
  enum class place : std::uint8_t { host, link, device };

  struct running_step {
    const transfer_step& step;
    pinned_pool::loan slot{};
    memory window{};
    parallel_job host_work{};
    event command{};
  };

  /// The steps before `finished` have left the stage, and those from `started` have yet to enter.
  struct stage {
    place at;
    std::size_t started = 0;
    std::size_t finished = 0;
  };

  bool serve(stage& here, std::size_t arrived);
  bool take_resources(place at, running_step& each);
  void start(place at, running_step& each);
  bool has_ended(place at, const running_step& each);
  void release_resources(place at, running_step& each);
  std::size_t retire_oldest();

  staging_buffers& staging_;
  std::unique_lock<std::recursive_mutex> lock_;
  bool uploads_;
  const command_stream& kernels_;
  const command_stream& link_;

  std::deque<transfer_plan> plans_;
  std::deque<running_step> steps_;
  std::array<stage, 3> stages_;
  std::size_t slots_taken_ = 0;
  std::size_t windows_opened_ = 0;
  std::size_t windows_closed_ = 0;
  memory window_;     ///< The last that was opened.
  event last_write_;  ///< On one queue, the last that reads the program's own memory.
  bool may_block_ = false;
  backoff idle_;

  // These come last, so that no command outlives the memory that it uses.
  finish_on_failure kernels_guard_{kernels_};
  finish_on_failure link_guard_{link_};
};

}  // namespace clsoa::detail
