#pragma once

#include "runtime/backoff.hpp"
#include "runtime/thread_pool.hpp"
#include "transfer/lane.hpp"
#include "transfer/raw_plan.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>

namespace clsoa::detail {

/// Carries raw transfers one way, several at a time. Their pieces pass three stations in order, and
/// no station waits for another, so the link and the copying threads stay busy from one transfer
/// to the next and while a split or join is held up by a running kernel.
///
/// If a call throws, let the exception destroy the conveyor: that is what waits for its commands.
class conveyor {
 public:
  /// Holds the lane's lock for as long as it lives.
  conveyor(lane& through, direction way);

  /// `job` must live until it has arrived.
  void load(const transfer& job);

  /// Does what can be done now, or else pauses briefly. If the oldest transfer has arrived, returns
  /// the bytes that it moved.
  std::optional<std::size_t> advance();

 private:
  enum class task : std::uint8_t { copy, cross, convert };

  struct load_entry {
    const transfer& job;
    raw_plan plan;
  };

  struct item {
    const load_entry& of;
    const piece& part;
    std::byte* staged = part.host;  ///< Where the link finds or leaves it.
    cl_mem buffer = of.plan.column;
    parallel_job copying{};
    event command{};
  };

  /// Items before `finished` have left it, and those from `started` have yet to come.
  struct station {
    task does;
    std::size_t started = 0;
    std::size_t finished = 0;
  };

  bool serve(station& here, std::size_t come);
  bool take_room(task next, item& each);
  void give_room(task last, const item& each);
  bool take_slot(item& each);
  bool take_window(item& each);
  void start(task next, item& each);
  std::optional<std::size_t> unload();

  lane& lane_;
  std::unique_lock<std::mutex> held_;
  bool uploads_;
  const command_stream& kernels_;
  const command_stream& link_;

  std::deque<load_entry> loads_;
  std::deque<item> items_;
  std::array<station, 3> stations_;
  std::size_t free_slots_;
  std::size_t free_windows_;
  std::size_t windows_opened_ = 0;
  cl_mem window_ = nullptr;  ///< The last that was opened.
  backoff idle_;

  // These come last, so that no command outlives the pin that it uses.
  finish_on_failure kernels_guard_{kernels_};
  finish_on_failure link_guard_{link_};
};

}  // namespace clsoa::detail
