# The tests link to the layer, and the ICD loader loads the same copy by OPENCL_LAYERS.
add_library(test_layer SHARED layer.cpp)
target_include_directories(test_layer PUBLIC ..)
target_include_directories(test_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_features(test_layer PRIVATE cxx_std_20)
target_compile_options(test_layer PRIVATE -O1)
clsoa_enable_warnings(test_layer)

add_executable(test_guarantees faults.cpp ledger.cpp limits.cpp random_programs.cpp threads.cpp)
target_link_libraries(test_guarantees PRIVATE test_support test_layer)
target_precompile_headers(test_guarantees REUSE_FROM test_headers)
clsoa_enable_warnings(test_guarantees)
set_source_files_properties(ledger.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

add_executable(test_exit exit.cpp)
target_link_libraries(test_exit PRIVATE clsoa::clsoa test_layer)
target_compile_options(test_exit PRIVATE -O0)
clsoa_enable_warnings(test_exit)

# clsoa_add_guarantee(<name> <command>... [ENVIRONMENT <variable>=<value>...])
function(clsoa_add_guarantee name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ENVIRONMENT)
  add_test(NAME guarantees.${name} COMMAND ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(guarantees.${name} PROPERTIES
    ENVIRONMENT "OPENCL_LAYERS=$<TARGET_FILE:test_layer>;${arg_ENVIRONMENT}"
    SKIP_REGULAR_EXPRESSION "ICD loader has no layers.*(All tests passed|assertions: - none -)")
endfunction()

foreach(tag faults limits model shortage traffic)
  clsoa_add_guarantee(${tag} test_guarantees "[${tag}]")
endforeach()
clsoa_add_guarantee(shared test_guarantees "[random],[threads]" ENVIRONMENT CLSOA_TRANSFER=shared)
clsoa_add_guarantee(discrete test_guarantees "[random],[threads]"
                    ENVIRONMENT CLSOA_TRANSFER=discrete CLSOA_CHECK=1)
clsoa_add_guarantee(exit test_exit)
clsoa_add_guarantee(exit_from_a_thread test_exit from-a-thread)
