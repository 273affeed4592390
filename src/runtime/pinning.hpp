#pragma once

#include "runtime/command_stream.hpp"
#include "runtime/mapped_region.hpp"

#include <cstddef>
#include <memory>

namespace clsoa::detail {

class runtime;

/// Host memory that the driver has locked where it lies, so that transfers from it skip a copy.
/// Wrapping it in a buffer and mapping that is what pins it; the buffer itself is never used.
class pin {
 public:
  /// Null if the driver refuses, or the device shares the host's memory.
  static std::shared_ptr<pin> attempt(runtime& owner, const void* data, std::size_t size);

  pin(const command_stream& stream, memory wrapper, std::size_t size);
  pin(const pin&) = delete;
  pin& operator=(const pin&) = delete;
  ~pin();

 private:
  command_stream stream_;
  mapped_region mapping_;
};

/// The pins that transfers may find. Each costs as much device memory as it covers, so together
/// they stay within this share of a device.
inline constexpr std::size_t pinned_share_divisor = 6;

/// The pin that covers all of these bytes, or null. Holding it keeps it from being given up.
std::shared_ptr<pin> find_pin(const runtime& owner, const void* data, std::size_t size);

void trim_pins(cl_context context);
/// Ends every pin on a device that is short of memory. If there were any, no more are made there.
void give_up_pins(cl_device_id device);

}  // namespace clsoa::detail
