#pragma once

// A layer for the OpenCL ICD loader, between the library and any driver. It counts, fails and
// checks calls, and can make the device look smaller. The tests link to it as well, to give it
// orders.

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace layer {

/// False until the first OpenCL call, and for good if the loader has no layers.
bool is_loaded();

enum class fault {
  /// The call returns an error and does nothing.
  refusal,
  /// So does every call after it.
  outage,
  /// The command is accepted but never runs. Its event fails, and no other: later transfers run,
  /// and later kernels do nothing until the failure has been seen.
  abortion
};

/// Fails the call, or for an abortion the command, that follows `skipped` others.
/// Releases never fail.
void arm(fault kind, std::size_t skipped);
/// Returns the name of the call that failed; empty if there were too few.
std::string disarm();

/// While it is on, no call of this thread fails.
void spare_this_thread(bool on);

struct counts {
  std::size_t references = 0;  ///< To objects of any kind.
  std::size_t buffers = 0;
  std::size_t buffer_bytes = 0;
  std::size_t pins = 0;  ///< The buffers that wrap host memory.
  std::size_t mappings = 0;
  std::size_t bytes_written = 0;  ///< This and the rest are running totals.
  std::size_t bytes_read = 0;
  std::size_t commands = 0;
};
counts count();

/// What the device claims to be. The layer enforces it, as most drivers do not.
struct disguise {
  std::map<unsigned, std::uint64_t> numbers;  ///< By cl_device_info.
  bool has_double = true;
  bool allows_pins = true;
  std::size_t memory = SIZE_MAX;  ///< For all buffers together, pins included.
};
void wear(const disguise& device);

/// The calls since the last time of asking that some driver would refuse, or silently get wrong.
std::set<std::string> take_violations();

/// From now on any call ends the process with an error.
void forbid_calls();

}  // namespace layer
