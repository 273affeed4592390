option(CLSOA_SKIPS_FAIL "Count a test that could not run as a failure" OFF)

# Shows these tests as skipped if they end with skipped_status of skip.hpp.
function(clsoa_may_skip)
  if(NOT CLSOA_SKIPS_FAIL)
    set_tests_properties(${ARGN} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# Stands for tests that cannot be built or started because something is not installed.
function(clsoa_add_skipped_test name missing)
  add_test(NAME ${name} COMMAND sh -c "echo 'SKIPPED: this needs ${missing}' && exit 77")
  clsoa_may_skip(${name})
endfunction()

# Runs test_<suite>.py of `folder`. Before Python 3.12, unittest passes if it finds no test.
function(clsoa_add_python_test name folder suite)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -E -m unittest test_${suite}
           WORKING_DIRECTORY "${folder}")
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Ran 0 tests;skipped=")
endfunction()
