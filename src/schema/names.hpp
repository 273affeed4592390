#pragma once

// What C++ names become in OpenCL C.

#include <string>
#include <string_view>

namespace clsoa::detail {

bool is_identifier(std::string_view text);

/// Whether OpenCL C forbids `name` for a member or a type of the user's.
bool is_reserved(std::string_view name);

/// "geo::Vec" gives "Vec". A template or an unnamed type gives nothing.
std::string unqualified_name(std::string_view cpp_name);

/// For messages: a line break, and a specialisation of `record_traits` that a user can paste.
/// `member` is what follows `static constexpr`.
std::string traits_line(std::string cpp_name, std::string_view member);

}  // namespace clsoa::detail
