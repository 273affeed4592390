#pragma once

#include <string_view>

/// The release that these headers belong to. The build takes its version from here.
#define CLSOA_VERSION_MAJOR 0
#define CLSOA_VERSION_MINOR 2
#define CLSOA_VERSION_PATCH 0

/// The same as one number, for `#if`: 0.2.0 is 200, and 1.12.3 would be 11203.
#define CLSOA_VERSION \
  (CLSOA_VERSION_MAJOR * 10000 + CLSOA_VERSION_MINOR * 100 + CLSOA_VERSION_PATCH)

namespace clsoa {

/// The release of the library that the program is linked with, such as "0.2.0".
[[nodiscard]] std::string_view version() noexcept;

}  // namespace clsoa
