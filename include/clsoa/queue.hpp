#pragma once

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/queue_core.hpp>
#include <clsoa/transfer_counts.hpp>

#include <string>
#include <utility>

namespace clsoa {
namespace detail {

/// Nothing in the library calls the profiler, so this links it into every program that has a queue.
inline const bool profiler_is_registered = register_profiler();

}  // namespace detail

/// An OpenCL command queue, with what clsoa keeps for it. Copies are cheap and share everything.
class queue {
 public:
  /// Adopts a `cl::CommandQueue`, a `boost::compute::command_queue` or a raw handle, in order or
  /// not. It is retained until the last queue, container and program that use it are gone.
  template <detail::handle_to<cl_command_queue> Native>
  explicit queue(const Native& native)
      : own_(detail::adopt_queue(detail::raw<cl_command_queue>(native))) {}

  /// A move is a copy, so that no queue is ever empty.
  queue(const queue& other) noexcept : own_(other.core_) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): a shared_ptr allows it
  queue& operator=(const queue& other) noexcept {
    core_ = other.core_;
    return *this;
  }
  ~queue() = default;

  /// The OpenCL objects behind this queue.
  [[nodiscard]] cl::Device device() const { return cl::Device(detail::device_of(*core_), true); }
  [[nodiscard]] cl::Context context() const {
    return cl::Context(detail::context_of(*core_), true);
  }
  [[nodiscard]] cl::CommandQueue native() const {
    return cl::CommandQueue(detail::queue_of(*core_), true);
  }

  /// `CL_DEVICE_NAME`.
  [[nodiscard]] const std::string& device_name() const noexcept {
    return detail::device_name_of(*core_);
  }

  /// Returns when every launch and transfer so far has finished, asynchronous ones included.
  void finish() const { detail::finish(*core_); }

  /// Makes later launches and transfers wait for an event of the same context. It does not block.
  template <detail::handle_to<cl_event> Event>
  void wait_for(const Event& event) const {
    detail::wait_for(*core_, detail::raw<cl_event>(event));
  }

  /// Totals over every container that has used this queue, and the messages of `clsoa::mpi`.
  [[nodiscard]] transfer_counts transfers() const noexcept { return detail::transfers_of(*core_); }

  /// Waits for queued work, then gives back the pinned and scratch memory that is kept between
  /// calls for speed. A `soa_vector` is pinned again by its next large transfer.
  void trim() const { detail::trim(*core_); }

  /// Whether they are the same OpenCL queue.
  friend bool operator==(const queue& a, const queue& b) noexcept { return a.core_ == b.core_; }

 private:
  friend struct detail::access;
  friend queue& default_queue();
  explicit queue(detail::runtime_ptr core) noexcept : own_(std::move(core)) {}
  explicit queue(detail::runtime_ptr* shared) noexcept : core_(*shared) {}

  detail::runtime_ptr own_;
  detail::runtime_ptr& core_ = own_;  ///< In the default queue, the compiled library's pointer.
};

/// A queue on the best GPU of any platform, or else a CPU, made at first use.
/// `CLSOA_DEVICE=gpu`, `cpu` or part of a device's or platform's name overrides the choice.
///
/// Assigning to it changes the default everywhere; containers and programs that already have a
/// queue keep it. No other thread may be using the default meanwhile.
inline queue& default_queue() {
  // It outlives global containers.
  static queue& instance = *new queue(&detail::default_runtime());
  return instance;
}

}  // namespace clsoa
