#pragma once

#include <string_view>

/// A test program ends with this status if nothing failed but a test could not run. CTest shows
/// that as a skip, or as a failure under CLSOA_SKIPS_FAIL.
inline constexpr int skipped_status = 77;

/// Returns `is_present`. A test that needs `feature` returns if this is false. The run then ends as
/// skipped, unless skip.cpp lists the driver as one that is known to lack the feature.
[[nodiscard]] bool can_test(std::string_view feature, bool is_present);

bool any_test_was_skipped();
