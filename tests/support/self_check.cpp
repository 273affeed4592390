// Tests that must not pass. CMakeLists.txt checks that the test machinery notices each.

#include "support/support.hpp"

TEST_CASE("a write out of bounds, and then a second context", "[out_of_bounds]") {
  clsoa::soa_vector<int> values(1);
  clsoa::build<>("kernel void k(global int* v) { v[1 << 20] = 1; }").kernel("k")(1, values);
  CHECK(values.get(0) == 0);
  CHECK(fresh_native_queue()() != nullptr);
}

TEST_CASE("no assertion", "[no_assertion]") {}

TEST_CASE("a missing feature", "[missing_feature]") { (void)can_test("a time machine", false); }
