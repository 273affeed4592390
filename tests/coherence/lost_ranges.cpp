#include "coherence/lost_ranges.hpp"

#include "support/support.hpp"

using namespace clsoa::detail;

namespace {

const column_uses updates_first{{0, access_mode::write}, {1, access_mode::read}};
const column_uses overwrites_first{{0, access_mode::overwrite}};

}  // namespace

TEST_CASE("a failure loses the columns written after it, until it is reported") {
  failure_log log;
  lost_ranges lost(2, log);
  lost.written({{1, access_mode::write}}, lost_ranges::everything, 3, 0);
  lost.written(updates_first, lost_ranges::everything, 6, 0);
  log.note(4, CL_OUT_OF_RESOURCES);
  CHECK(lost.cause(0, {9, 1}) == CL_OUT_OF_RESOURCES);
  CHECK(lost.cause(1, {9, 1}) == CL_SUCCESS);

  lost.written(overwrites_first, lost_ranges::everything, 7, log.reported());
  CHECK(lost.cause(0, {9, 1}) == CL_OUT_OF_RESOURCES);
  log.mark_reported(7);
  lost.written(updates_first, lost_ranges::everything, 8, log.reported());
  CHECK(lost.cause(0, {9, 1}) == CL_OUT_OF_RESOURCES);
  lost.written(overwrites_first, lost_ranges::everything, 9, log.reported());
  CHECK(lost.cause(0, {9, 1}) == CL_SUCCESS);
}

TEST_CASE("lost records are whole again once they are overwritten from either end") {
  const failure_log log;
  lost_ranges lost(2, log);
  lost.lose(updates_first, {10, 10}, CL_INVALID_VALUE);
  CHECK(lost.cause(0, {0, 10}) == CL_SUCCESS);
  CHECK(lost.cause(1, {0, 30}) == CL_SUCCESS);
  lost.written(overwrites_first, {5, 8}, 1, 0);
  lost.written(overwrites_first, {18, 8}, 2, 0);
  CHECK(lost.cause(0, {0, 13}) == CL_SUCCESS);
  CHECK(lost.cause(0, {18, 9}) == CL_SUCCESS);
  CHECK(lost.cause(0, {13, 1}) == CL_INVALID_VALUE);
  CHECK(lost.cause(0, {17, 1}) == CL_INVALID_VALUE);
}

TEST_CASE("failures that an earlier one spoils are not reported again") {
  failure_log log;
  log.note(5, CL_OUT_OF_RESOURCES);
  log.mark_reported(9);
  log.note(7, CL_INVALID_VALUE);
  CHECK(log.noted() == 1);
  log.note(9, CL_INVALID_VALUE);
  CHECK(log.status_before(10, log.reported()) == CL_INVALID_VALUE);
}
