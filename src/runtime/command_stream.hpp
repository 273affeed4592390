#pragma once

#include "layout/device_layout.hpp"
#include "runtime/command_log.hpp"
#include "runtime/status.hpp"

#include <clsoa/detail/handle.hpp>

#include <cstddef>
#include <exception>
#include <memory>
#include <span>

namespace clsoa::detail {

using event = handle<cl_event>;
using memory = handle<cl_mem>;

/// Some rows of a buffer. On the host they begin `host_pitch` bytes apart.
struct buffer_rows {
  cl_mem buffer = nullptr;
  byte_rows rows;
  std::size_t host_pitch = 0;
};

/// A command queue whose commands run in order, even if the queue's would not.
/// Nothing blocks unless it says so. Sizes must not be zero, which some drivers refuse.
class command_stream {
 public:
  explicit command_stream(handle<cl_command_queue> queue);
  /// Makes a new queue.
  command_stream(cl_context context, cl_device_id device);

  [[nodiscard]] cl_command_queue get() const noexcept { return queue_.get(); }
  [[nodiscard]] bool is_out_of_order() const noexcept { return out_of_order_; }
  /// Copies of a stream share it.
  [[nodiscard]] command_log& log() const noexcept { return *log_; }
  /// `finish` and `drain` will wait for a marker, and not call clFinish.
  void finish_by_marker() noexcept { finishes_by_marker_ = true; }

  event write(const buffer_rows& to, const std::byte* from) const;
  event read(const buffer_rows& from, std::byte* to) const;
  /// Returns once `to` is filled, or nothing more will be written to it.
  void read_now(cl_mem buffer, std::size_t offset, std::span<std::byte> to) const;
  void copy(cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset,
            std::size_t size) const;
  /// Where the driver's own fill will not do, it writes one element, waits, and doubles that.
  void fill(cl_mem buffer, std::span<const std::byte> element, std::size_t offset,
            std::size_t size) const;
  event launch(cl_kernel kernel, cl_uint dimensions, const std::size_t* global,
               const std::size_t* local, const std::size_t* offset = nullptr) const;

  /// The pointer may be used once `done` has been waited for.
  std::byte* map(cl_mem buffer, cl_map_flags flags, std::size_t offset, std::size_t size,
                 event& done) const;
  event unmap(cl_mem buffer, void* pointer) const;

  /// Completes after every command so far.
  [[nodiscard]] event marker() const;
  /// A marker that is prompt while other queues are busy. NVIDIA reports the end of a kernel or a
  /// marker only after all that any queue was given before it.
  [[nodiscard]] event barrier() const;
  /// Later commands wait for `other`.
  void wait_for(cl_event other) const;
  void flush() const;
  /// Blocks, and throws clsoa::error if a command has failed unreported.
  void finish() const;
  /// Blocks, and leaves any failure to the log.
  cl_int drain() const noexcept;
  /// Throws clsoa::error if a command that has ended had failed, apart from the first `known`
  /// failures. Call it before trusting bytes that came from the device.
  void confirm(std::size_t known) const;

 private:
  template <class Enqueue>
  event submit(std::string_view doing, Enqueue enqueue, bool is_launch = false) const;

  handle<cl_command_queue> queue_;
  bool out_of_order_;
  bool finishes_by_marker_ = false;
  std::shared_ptr<command_log> log_ = std::make_shared<command_log>();
};

/// True until the command has ended. A null event counts as ended.
inline bool is_pending(const event& done) noexcept {
  return done && execution_status(done.get()) > CL_COMPLETE;
}
/// Blocks. Throws clsoa::error if the command failed; a null event is complete.
void wait(const event& done);
/// Blocks, and leaves any failure to the log.
cl_int await(const event& done) noexcept;

/// If an exception leaves this scope, waits until no queued command can touch host memory.
class finish_on_failure {
 public:
  explicit finish_on_failure(const command_stream& stream) : stream_(stream) {}
  finish_on_failure(const finish_on_failure&) = delete;
  finish_on_failure& operator=(const finish_on_failure&) = delete;
  ~finish_on_failure() {
    if (std::uncaught_exceptions() <= exceptions_) return;
    stream_.drain();
    stream_.log().acknowledge();
  }

 private:
  const command_stream& stream_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace clsoa::detail
