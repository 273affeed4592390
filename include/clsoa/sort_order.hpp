#pragma once

namespace clsoa {

/// The order of the sort key before it. Either way, NaNs come last and the two zeros are equal.
enum class sort_order : bool { ascending, descending };

/// The orders, for short.
inline constexpr sort_order ascending = sort_order::ascending;
inline constexpr sort_order descending = sort_order::descending;

}  // namespace clsoa
