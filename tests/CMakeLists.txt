find_package(Catch2 REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
include(support/skips.cmake)

if(NOT WIN32)
  find_program(CLSOA_OCLGRIND oclgrind)
  if(NOT CLSOA_OCLGRIND)
    clsoa_add_skipped_test(all.oclgrind "Oclgrind (Debian and Ubuntu: oclgrind)")
  endif()

  find_file(CLSOA_RUSTICL rusticl.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
  if(NOT CLSOA_RUSTICL)
    clsoa_add_skipped_test(all.rusticl "rusticl (Debian and Ubuntu: mesa-opencl-icd)")
  endif()
endif()

function(clsoa_skip_without_mpi)
  if(CLSOA_BUILD_MPI AND NOT TARGET test_mpi)
    clsoa_add_skipped_test(mpi "MPI (Debian and Ubuntu: libopenmpi-dev)")
  endif()
endfunction()
# MPI is looked for after this folder.
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}" CALL clsoa_skip_without_mpi)

add_library(test_support OBJECT support/main.cpp support/skip.cpp support/support.cpp)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(test_support PUBLIC clsoa_static Catch2::Catch2)
clsoa_enable_warnings(test_support)

# What the tests exercise is compiled into the library, so optimising them only slows the build.
target_compile_options(test_support PUBLIC -O0)

add_library(test_headers OBJECT support/headers.cpp)
target_link_libraries(test_headers PRIVATE test_support)
target_precompile_headers(test_headers PRIVATE support/support.hpp)
clsoa_enable_warnings(test_headers)

# Runs a command on Mesa's rusticl, if that is installed.
function(clsoa_add_rusticl_test name)
  if(CLSOA_RUSTICL)
    add_test(NAME ${name}.rusticl COMMAND ${ARGN})
    set_tests_properties(${name}.rusticl PROPERTIES LABELS rusticl
      ENVIRONMENT "OCL_ICD_VENDORS=${CLSOA_RUSTICL};RUSTICL_ENABLE=llvmpipe;CLSOA_DEVICE=rusticl")
    clsoa_may_skip(${name}.rusticl)
  endif()
endfunction()

# clsoa_add_test(<name> [NO_DEVICE] [NO_OCLGRIND] [BOTH_PATHS] [SOURCES <file>...]
#                [ENVIRONMENT <variable>=<value>...])
#
# Builds <name>.cpp, and runs it on the default device, on rusticl and under Oclgrind. BOTH_PATHS
# adds runs that force the transfer paths of shared-memory and of discrete devices.
function(clsoa_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_DEVICE;NO_OCLGRIND;BOTH_PATHS" "" "SOURCES;ENVIRONMENT")
  set(target test_${name})
  add_executable(${target} ${name}.cpp ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE test_support)
  target_precompile_headers(${target} REUSE_FROM test_headers)
  clsoa_enable_warnings(${target})

  set(command "${CMAKE_COMMAND}" -E env ${arg_ENVIRONMENT} ${CMAKE_CROSSCOMPILING_EMULATOR}
              $<TARGET_FILE:${target}>)
  if(arg_BOTH_PATHS)
    foreach(path shared discrete)
      add_test(NAME ${name}.${path} COMMAND ${command})
      set_tests_properties(${name}.${path} PROPERTIES ENVIRONMENT CLSOA_TRANSFER=${path})
      clsoa_may_skip(${name}.${path})
    endforeach()
    # The second then finds most of its programs in the driver's cache.
    set_tests_properties(${name}.discrete PROPERTIES DEPENDS ${name}.shared)
  else()
    add_test(NAME ${name} COMMAND ${command})
    clsoa_may_skip(${name})
  endif()
  if(NOT arg_NO_DEVICE)
    clsoa_add_rusticl_test(${name} ${command})
  endif()
  if(CLSOA_OCLGRIND AND NOT arg_NO_DEVICE AND NOT arg_NO_OCLGRIND)
    add_test(NAME ${name}.oclgrind COMMAND "${PROJECT_SOURCE_DIR}/tests/support/under_oclgrind"
             "${CLSOA_OCLGRIND}" $<TARGET_FILE:${target}> "~[slow]")
    set_tests_properties(${name}.oclgrind PROPERTIES LABELS oclgrind)
    clsoa_may_skip(${name}.oclgrind)
  endif()
endfunction()

add_executable(test_self_check support/self_check.cpp)
target_link_libraries(test_self_check PRIVATE test_support)
target_precompile_headers(test_self_check REUSE_FROM test_headers)
clsoa_enable_warnings(test_self_check)

# Passes if the command prints `text` and ends with `status`.
function(clsoa_add_self_check name status text)
  add_test(NAME self_check.${name} COMMAND sh -c "\"$@\" || echo status $?." sh ${ARGN})
  set_tests_properties(self_check.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${text}.*status ${status}\\.")
endfunction()

set(self_check ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_self_check>)
clsoa_add_self_check(no_assertion 1 "No assertions" ${self_check} "[no_assertion]")
clsoa_add_self_check(no_test 1 "No test cases matched" ${self_check} "[no_such_tag]")
clsoa_add_self_check(skip 77 "SKIPPED" ${self_check} "[missing_feature]")
if(CLSOA_OCLGRIND)
  clsoa_add_self_check(oclgrind 1 "Invalid write" "${CMAKE_CURRENT_SOURCE_DIR}/support/under_oclgrind"
                       "${CLSOA_OCLGRIND}" ${self_check} "[out_of_bounds]")
  set_tests_properties(self_check.oclgrind PROPERTIES LABELS oclgrind)
endif()

# There is a folder for each layer of src/.
foreach(folder system schema layout source codegen translate coherence runtime transfer storage launch
               algorithm)
  add_subdirectory(${folder})
endforeach()
# These test the library as a whole. The first two need loader layers, fork and dlopen.
if(NOT WIN32)
  add_subdirectory(guarantees)
  add_subdirectory(process)
endif()
add_subdirectory(docs)
if(CLSOA_BUILD_INFO)
  add_subdirectory(info)
endif()
if(CLSOA_BUILD_PROFILER)
  add_subdirectory(profile)
endif()
