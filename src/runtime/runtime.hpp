#pragma once

#include "runtime/capabilities.hpp"
#include "runtime/command_stream.hpp"
#include "runtime/fork.hpp"
#include "runtime/transfer_meter.hpp"

#include <clsoa/detail/queue_core.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// State that a higher layer keeps for each queue. It is constructed from the `runtime&`.
class service {
 public:
  service() = default;
  service(const service&) = delete;
  service& operator=(const service&) = delete;
  virtual ~service() = default;

  /// Waits for work that the queue does not know of.
  virtual void drain() {}
  /// Frees whatever memory is not in use. It may be called from within the service's own calls.
  virtual void trim() {}
};

/// One queue, and all that goes with it. Safe to use from several threads.
class runtime {
 public:
  explicit runtime(handle<cl_command_queue> queue);
  runtime(const runtime&) = delete;
  runtime& operator=(const runtime&) = delete;
  ~runtime();

  [[nodiscard]] cl_context context() const noexcept { return context_.get(); }
  [[nodiscard]] cl_device_id device() const noexcept { return device_; }
  [[nodiscard]] const capabilities& caps() const noexcept { return caps_; }

  [[nodiscard]] cl_command_queue native_queue() const noexcept { return stream_.get(); }

  /// The program's queue. All work begins here, so this throws clsoa::error in a forked child.
  [[nodiscard]] const command_stream& stream() const {
    require_unforked();
    return stream_;
  }
  /// For housekeeping that must not wait behind the program's work.
  [[nodiscard]] const command_stream& side_stream() const noexcept { return side_stream_; }

  [[nodiscard]] transfer_meter& meter() noexcept { return meter_; }
  [[nodiscard]] const transfer_meter& meter() const noexcept { return meter_; }

  /// An uninitialised buffer whose memory really exists. Pins and scratch memory are given up
  /// before it fails.
  memory allocate(std::size_t size);
  /// `allocate` for work on another stream, which the program's queue may be waiting for.
  memory allocate(std::size_t size, const command_stream& user);

  /// This many bytes of buffers have been released, and live on until the commands so far are done.
  void retire(std::size_t size) noexcept;

  /// Later work waits for `other`; work on other streams must wait for `last_awaited()` to match.
  void wait_for(cl_event other);
  [[nodiscard]] event last_awaited();
  /// `await`, for a thread whose work the queue may be waiting for.
  void await_in_background(const event& flushed) const noexcept;

  void finish();
  void trim();

  /// The one Service of this runtime, made at first use.
  template <class Service>
  Service& use() {
    static const char key = 0;
    require_unforked();
    const std::scoped_lock lock(mutex_);
    for (const auto& [known, each] : services_) {
      if (known == &key) return static_cast<Service&>(*each);
    }
    auto made = std::make_unique<Service>(*this);
    return static_cast<Service&>(*services_.emplace_back(&key, std::move(made)).second);
  }

 private:
  memory try_allocate(std::size_t size);
  std::vector<service*> services();

  command_stream stream_;
  handle<cl_context> context_;
  cl_device_id device_;
  capabilities caps_;
  command_stream side_stream_;
  transfer_meter meter_;

  std::atomic<std::uint64_t> retired_bytes_{0};
  std::atomic<queue_position> retired_at_{0};
  std::recursive_mutex mutex_;
  event last_awaited_;
  std::vector<std::pair<const void*, std::unique_ptr<service>>> services_;
};

/// On a new context and queue.
runtime_ptr open_device(cl_device_id device);

/// The living runtime on this context; null if there is none, or several.
runtime_ptr runtime_on(cl_context context);

}  // namespace clsoa::detail
