#pragma once

// What the text and the page say of tuning.

#include "report.hpp"

#include <string>

namespace clsoa::profiler {

/// "Light: 3.10x faster with "columns"."
std::string verdict_of(const record_tuning& tuning);
/// The gain in kernel time, and what that is of the whole run.
std::string gain_of(const record_tuning& tuning, const report& all);
/// What selects the best layout; empty if that is the one that ran.
std::string code_for(const record_tuning& tuning);
/// "3.10x".
std::string speed_text(double speed);
double seconds_of(const timed_layout& layout);

inline constexpr const char* nothing_to_tune =
    "No captured kernel takes an array of structs, so there is no layout to change.";

}  // namespace clsoa::profiler
