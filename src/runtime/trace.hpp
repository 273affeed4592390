#pragma once

// Where the core shows its work to the profiler. Each place costs one branch while that is off.

#include "layout/device_layout.hpp"
#include "runtime/runtime.hpp"
#include "translate/translate.hpp"

#include <clsoa/detail/record_range.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// The column that a kernel parameter points to.
struct traced_column {
  const void* container = nullptr;  ///< Null if the parameter is not a column.
  const device_layout* layout = nullptr;
  std::size_t index = 0;
  std::size_t records = 0;
  bool writable = false;
  bool is_untyped = false;  ///< Only the kernel's own declaration says what it holds.
};

/// One kernel parameter, as it was set.
struct traced_parameter {
  std::size_t size = 0;
  std::vector<std::byte> bytes;  ///< Empty for local memory.
  std::string argument;          ///< The user's name for the argument that gave a buffer.
  traced_column column;
  bool is_buffer = false;
  bool is_image_or_sampler = false;

  traced_parameter() = default;
  traced_parameter(std::size_t length, const void* value) : size(length) {
    const auto* first = static_cast<const std::byte*>(value);
    if (first != nullptr) bytes.assign(first, first + length);
  }
};

struct traced_launch {
  const command_stream& stream;
  cl_kernel kernel;
  std::string_view name;
  bool internal;  ///< One of the library's own.
  std::span<const std::size_t> global;
  const std::size_t* local;  ///< Null if the driver chooses.
  std::span<const traced_parameter> parameters;
  const std::size_t* offset = nullptr;
  bool is_complete = true;  ///< False if the program has set some parameters unseen.

  /// Enqueues the kernel on `target`, which is `stream` or stands in for it.
  [[nodiscard]] event run_on(const command_stream& target) const {
    return target.launch(kernel, static_cast<cl_uint>(global.size()), global.data(), local, offset);
  }
};

/// A plain kernel of `origin` that has been rewritten onto columns, and built as `kernel`.
struct traced_translation {
  cl_kernel kernel;
  cl_program origin;
  std::span<const record_parameter> records;
  std::span<const translated_parameter> parameters;
};

enum class transfer_cause : std::uint8_t {
  call,         ///< The program asked for it.
  async_call,   ///< The program asked for it, and another thread and stream do it.
  mapping,      ///< The program mapped a column.
  new_records,  ///< This and the rest are what a vector does unasked.
  access,       ///< The program took a reference that can reach every record.
  rearranging,  ///< It got such a reference from `emplace_back`, `insert` or `erase`.
  range,        ///< `read` or `write` of some records.
  one_record,   ///< `get` or `set`.
};

struct traced_transfer {
  const void* container;
  const device_layout& layout;
  const command_stream& stream;
  direction way;
  transfer_cause cause;
  std::span<const std::size_t> columns{};
  std::span<const record_range> ranges{};
  const std::byte* host = nullptr;  ///< The record at index `host_first`.
  std::size_t host_first = 0;
};

/// Its calls may come from any thread, and from within one another.
class tracer {
 public:
  virtual void built(cl_program program, const std::string& source, const std::string& options,
                     std::chrono::nanoseconds took) = 0;
  virtual void translated(const traced_translation& what) = 0;
  /// Enqueues the kernel, whose arguments are set.
  virtual event launch(const traced_launch& what) = 0;
  /// These parameters have been set, and the program will enqueue the kernel itself.
  virtual void handed_over(cl_kernel kernel, std::string_view name,
                           std::span<const traced_parameter> parameters) = 0;
  /// Whether each transfer must run by itself, through `transfer`.
  [[nodiscard]] virtual bool times_transfers() const = 0;
  /// Calls `perform`, and returns its count of bytes.
  virtual std::size_t transfer(const traced_transfer& what,
                               const std::function<std::size_t()>& perform) = 0;
  /// The device gave each of these records the one value at `what.host`.
  virtual void filled(const traced_transfer& what) = 0;
  /// The container's `records` are being moved to another layout, on the device.
  virtual void converted(const void* container, const device_layout& from, const device_layout& to,
                         std::size_t records) = 0;
  /// A later container may have the same address.
  virtual void destroyed(const void* container) noexcept = 0;

 protected:
  ~tracer() = default;
};

/// The profiler sets this as the program starts. It returns null unless the environment asks for a
/// tracer, and is called as each queue is made.
inline constinit std::atomic<tracer* (*)()> tracer_source{nullptr};

/// What `tracer_source` gave. It is set before any work.
inline constinit std::atomic<tracer*> active_tracer{nullptr};

inline tracer* tracing() noexcept { return active_tracer.load(std::memory_order_acquire); }

}  // namespace clsoa::detail
