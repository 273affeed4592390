#pragma once

// A choice of layout as the user writes it.

#include "layout_model.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace clsoa::profiler {

using member_list = std::vector<std::size_t>;

/// In the order of their first members, and without those that hold a single value.
std::vector<member_list> groups_of(const record_layout& record, const layout_choice& choice);

std::string names_of(const record_layout& record, const member_list& members,
                     const char* separator);

/// As it can be written in the program's own source.
std::string type_name(const record_layout& record);

/// In the words of `set_layout`.
std::string layout_text(const record_layout& record, const layout_choice& choice);

/// It replaces the record's traits, so it repeats what they say of other matters.
std::string traits_for(const record_layout& record, const layout_choice& choice);

template <class Test>
member_list members_where(const record_layout& record, Test test) {
  member_list result;
  for (std::size_t member = 0; member < record.direct_members.size(); ++member) {
    if (test(member)) result.push_back(member);
  }
  return result;
}

}  // namespace clsoa::profiler
