#include <clsoa/profile.hpp>

#ifndef _GLIBCXX_DEBUG
namespace clsoa {

profile_report profile() { return detail::copy_of_profile<profile_report>(); }

std::string to_string(const profile_report& report) {
  return detail::with_view(report, detail::profile_text);
}

}  // namespace clsoa
#endif
