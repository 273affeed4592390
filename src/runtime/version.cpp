#include <clsoa/version.hpp>

#include <boost/preprocessor/stringize.hpp>

std::string_view clsoa::version() noexcept {
  return BOOST_PP_STRINGIZE(CLSOA_VERSION_MAJOR.CLSOA_VERSION_MINOR.CLSOA_VERSION_PATCH);
}
