#include "support/skip.hpp"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
constexpr int unmatched_filter = Catch::WarnAbout::UnmatchedTestSpec;
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
constexpr int unmatched_filter = Catch::WarnAbout::NoTests;
#endif

// NOLINTNEXTLINE(bugprone-exception-escape): Catch reports what a test throws
int main(int argc, char** argv) {
  Catch::Session session;
  // These turn a test case that asserts nothing, and a filter that selects nothing, into failures.
  session.configData().warnings =
      static_cast<Catch::WarnAbout::What>(Catch::WarnAbout::NoAssertions | unmatched_filter);
  // Catch returns the number of failures, which could be taken for skipped_status.
  if (session.run(argc, argv) != 0) return 1;
  return any_test_was_skipped() ? skipped_status : 0;
}
