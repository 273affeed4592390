# Builds TARGET in BUILD_DIR, and passes if that fails with exactly one error and with every
# "// expect: text" of SOURCE in the compiler's output. Quoted source lines do not count.
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${BUILD_DIR}" --target "${TARGET}"
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCHALL "error: " errors "${output}")
list(LENGTH errors count)
if(status EQUAL 0 OR NOT count EQUAL 1)
  message(FATAL_ERROR "Expected one error, got ${count}:\n${output}")
endif()

file(STRINGS "${SOURCE}" expectations REGEX "^// expect: ")
if(NOT expectations)
  message(FATAL_ERROR "${SOURCE} has no \"// expect: \" line, so any error would pass")
endif()
foreach(expected IN LISTS expectations)
  string(REPLACE "// expect: " "" expected "${expected}")
  string(FIND "${output}" "${expected}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "Expected \"${expected}\" in:\n${output}")
  endif()
endforeach()
