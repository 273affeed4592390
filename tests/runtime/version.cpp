#include "support/support.hpp"

#include <string>

TEST_CASE("the library and its headers give one version") {
  CHECK(clsoa::version() == std::to_string(CLSOA_VERSION / 10000) + '.' +
                                std::to_string(CLSOA_VERSION / 100 % 100) + '.' +
                                std::to_string(CLSOA_VERSION % 100));
}
