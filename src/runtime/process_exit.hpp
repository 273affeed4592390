#pragma once

namespace clsoa::detail {

/// OpenCL calls from global destructors are implementation-defined, and crash several drivers.
/// It is also true in a forked child, which must leave the parent's objects alone.
bool process_is_exiting() noexcept;

/// Runs `drain` once as the process begins to exit, while drivers still work.
void before_exit(void (*drain)() noexcept);

/// Runs `report` straight after that.
void after_draining(void (*report)() noexcept);

}  // namespace clsoa::detail
