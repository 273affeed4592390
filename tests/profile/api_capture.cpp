// What a capture asks of the driver, counted by a driver that does nothing.

#include "profile/api_capture.hpp"
#include "support/support.hpp"
#include "system/files.hpp"

#include <cstring>

using namespace clsoa::detail;

namespace {

std::size_t driver_call_count = 0;

/// Succeeds, and leaves every answer zero.
constexpr auto idle_call = [](auto... /*arguments*/) -> cl_int {
  ++driver_call_count;
  return CL_SUCCESS;
};

/// Its kernels are named "k", belong to the null program, and have four parameters.
driver_calls idle_driver() {
  driver_calls driver{};
  driver.clEnqueueReadBuffer = idle_call;
  driver.clFlush = idle_call;
  driver.clGetCommandQueueInfo = idle_call;
  driver.clGetEventInfo = idle_call;
  driver.clGetEventProfilingInfo = idle_call;
  driver.clGetMemObjectInfo = idle_call;
  driver.clReleaseEvent = idle_call;
  driver.clRetainEvent = idle_call;
  driver.clGetKernelInfo = [](cl_kernel /*kernel*/, cl_kernel_info what, std::size_t /*size*/,
                              void* value, std::size_t* needed) {
    if (what == CL_KERNEL_NUM_ARGS) *static_cast<cl_uint*>(value) = 4;
    if (what == CL_KERNEL_FUNCTION_NAME && value != nullptr) std::memcpy(value, "k", 2);
    if (needed != nullptr) *needed = 2;
    return idle_call();
  };
  return driver;
}

}  // namespace

TEST_CASE("a launch that is neither saved nor timed costs no call to the driver") {
  const scratch_folder folder;
  api_capture capture(name_of_path(folder.path() / "capture"), idle_driver());
  capture.program_built(nullptr, "kernel void k();", "");
  capture.kernel_created(nullptr);
  int object = 0;
  auto* const buffer = reinterpret_cast<cl_mem>(&object);
  for (cl_uint index = 0; index < 4; ++index)
    capture.argument_set(nullptr, index, parameter_kind::buffer, sizeof(cl_mem), &buffer);

  constexpr std::size_t launches = 20'000;
  const std::size_t work_items = 64;
  for (std::size_t launch = 0; launch < launches; ++launch) {
    api_capture::ticket ticket =
        capture.before_launch({nullptr, nullptr, 1, nullptr, &work_items, nullptr, {}});
    capture.after(ticket, true, reinterpret_cast<cl_event>(&object));
  }
  // About 500 of these launches are timed, by five calls each.
  CHECK(driver_call_count > launches / 16);
  CHECK(driver_call_count < launches / 4);
}
