#pragma once

#include "layout/device_layout.hpp"

namespace clsoa::detail {

/// How a parameter block's values travel, as one kernel parameter. The widest come first, so that
/// no compiler has a reason to pad.
const column& block_values(const schema& block);

}  // namespace clsoa::detail
