#include "runtime/pinning.hpp"

#include "runtime/runtime.hpp"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace clsoa::detail {
namespace {

struct pin_entry {
  cl_device_id device;
  cl_context context;
  std::uintptr_t begin;
  std::size_t size;
  pin_term term;
  std::shared_ptr<pin> held;
};

struct pin_registry {
  std::mutex mutex;
  std::vector<pin_entry> entries;
  std::set<cl_device_id> short_of_memory;
};

pin_registry& registry() {
  static auto& instance = *new pin_registry;  // Outlives global containers.
  return instance;
}

std::uintptr_t address(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

}  // namespace

pin::pin(const command_stream& stream, memory wrapper, std::size_t size)
    : stream_(stream), mapping_(stream_, std::move(wrapper), CL_MAP_READ, 0, size) {
  (void)mapping_.data();
}

pin::~pin() {
  try {
    // The memory may be freed as soon as this returns.
    const finish_on_failure guard(stream_);
    if (!process_is_exiting()) wait(mapping_.unmap());
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): nothing more can be done
  }
}

std::shared_ptr<pin> pin::attempt(runtime& owner, const void* data, std::size_t size) {
  if (owner.caps().shared_memory || size == 0 || size > owner.caps().max_allocation) return nullptr;
  try {
    const finish_on_failure guard(owner.side_stream());
    return std::make_shared<pin>(
        owner.side_stream(),
        create("pinning", clCreateBuffer, owner.context(), cl_mem_flags{CL_MEM_USE_HOST_PTR}, size,
               const_cast<void*>(data)),
        size);
  } catch (const error&) {
    return nullptr;
  }
}

bool pin_memory(runtime& owner, const void* data, std::size_t size, pin_term term) {
  require_unforked();
  pin_registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  std::uint64_t total = size;
  for (const pin_entry& each : all.entries) {
    // Buffers over overlapping host memory are undefined.
    if (address(data) < each.begin + each.size && each.begin < address(data) + size) return false;
    if (each.device == owner.device()) total += each.size;
  }
  if (total > owner.caps().global_memory / pinned_share_divisor ||
      all.short_of_memory.contains(owner.device())) {
    return false;
  }
  std::shared_ptr<pin> made = pin::attempt(owner, data, size);
  if (!made) return false;
  all.entries.push_back(
      {owner.device(), owner.context(), address(data), size, term, std::move(made)});
  return true;
}

void unpin_memory(const void* data) noexcept {
  // In a forked child, one of the parent's threads may have been holding the lock.
  if (data == nullptr || has_no_driver_threads()) return;
  pin_registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.entries, [&](const pin_entry& each) { return each.begin == address(data); });
}

std::shared_ptr<pin> find_pin(const runtime& owner, const void* data, std::size_t size) {
  pin_registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const auto found =
      std::find_if(all.entries.begin(), all.entries.end(), [&](const pin_entry& each) {
        return each.context == owner.context() && each.begin <= address(data) &&
               address(data) + size <= each.begin + each.size;
      });
  return found == all.entries.end() ? nullptr : found->held;
}

void trim_pins(cl_context context) {
  pin_registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  std::erase_if(all.entries, [&](const pin_entry& each) {
    return each.context == context && each.term == pin_term::until_trimmed;
  });
}

void give_up_pins(cl_device_id device) {
  pin_registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const std::size_t dropped =
      std::erase_if(all.entries, [&](const pin_entry& each) { return each.device == device; });
  if (dropped > 0) all.short_of_memory.insert(device);
}

}  // namespace clsoa::detail
