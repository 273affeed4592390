#pragma once

#include "source/preprocessor.hpp"

#include <string>

namespace clsoa::detail::source {

/// The program as one text that includes no file, so that it can be built again, with the same
/// options, after its files have changed. Every token keeps its file and line.
std::string standalone_text(const preprocessed_source& program);

}  // namespace clsoa::detail::source
