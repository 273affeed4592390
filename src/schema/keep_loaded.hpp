#pragma once

namespace clsoa::detail {

/// From now on `dlclose` leaves the shared object that holds `address` in memory. It takes the
/// dynamic loader's lock, so call it before taking any other.
void keep_loaded(const void* address) noexcept;

}  // namespace clsoa::detail
