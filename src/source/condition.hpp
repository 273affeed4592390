#pragma once

#include "source/driver_macros.hpp"
#include "source/file_stack.hpp"
#include "source/macro_expander.hpp"

#include <set>
#include <span>
#include <string>

namespace clsoa::detail::source {

/// What the value of a condition depends on.
struct condition_context {
  expansion_state& state;
  driver_macros& driver;
  file_stack& files;
};

/// Whether the condition of an #if, #elif, #ifdef or #ifndef holds. `line` follows `directive`.
bool condition_holds(const condition_context& context, const token& directive,
                     std::span<const token> line);

/// What the conditions of these files may ask of the driver, whichever branches are taken.
std::set<std::string> possible_questions(const file_snapshot& files);

}  // namespace clsoa::detail::source
