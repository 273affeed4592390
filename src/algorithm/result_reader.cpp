#include "algorithm/result_reader.hpp"

#include "runtime/mapped_region.hpp"
#include "runtime/pinned_pool.hpp"

#include <algorithm>

namespace clsoa::detail::algorithm {
namespace {

using create_buffer_nv = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t,
                                              void*, cl_int*);

/// Null unless the device has that extension.
create_buffer_nv find_create_buffer_nv(const runtime& owner) {
  if (!owner.caps().has_extension("cl_nv_create_buffer")) return nullptr;
  auto* platform =
      query<cl_platform_id>(clGetDeviceInfo, owner.device(), cl_device_info{CL_DEVICE_PLATFORM});
  return reinterpret_cast<create_buffer_nv>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
}

}  // namespace

result_reader::result_reader(runtime& owner) : owner_(owner) {
  const create_buffer_nv create_buffer = find_create_buffer_nv(owner);
  if (create_buffer == nullptr) return;
  on_host_.emplace(owner, [&owner, create_buffer](std::size_t size) {
    constexpr cl_bitfield location_host = 1;
    return create("creating a buffer", create_buffer, owner.context(),
                  cl_mem_flags{CL_MEM_READ_WRITE}, location_host, size, nullptr);
  });
}

scratch result_reader::borrow(std::size_t size) {
  return (on_host_ ? *on_host_ : owner_.use<scratch_pool>()).borrow(size);
}

void result_reader::read(const scratch& buffer, std::span<std::byte> to) {
  if (on_host_ && buffer.is_from(*on_host_)) {
    // NVIDIA maps such a buffer at once, without waiting for the kernel that writes it.
    check(owner_.stream().drain(), "waiting for the device");
    mapped_region mapped(owner_.stream(), memory::retain(buffer.get()), CL_MAP_READ, 0, to.size());
    std::copy_n(mapped.data(), to.size(), to.data());
    return;
  }
  const pinned_pool::loan slot = owner_.use<pinned_pool>().borrow(to.size());
  owner_.stream().read_now(buffer.get(), 0, {slot.data(), to.size()});
  std::copy_n(slot.data(), to.size(), to.data());
}

void result_reader::trim() {
  if (on_host_) on_host_->trim();
}

}  // namespace clsoa::detail::algorithm
