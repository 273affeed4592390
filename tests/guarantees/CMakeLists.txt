# The tests link to test_layer, and the ICD loader loads the same copy by OPENCL_LAYERS.
foreach(layer layer clock_layer oclgrind_layer source_layer)
  add_library(test_${layer} SHARED ${layer}.cpp layer_entry.cpp)
  target_include_directories(test_${layer} PUBLIC ..)
  target_include_directories(test_${layer} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_features(test_${layer} PRIVATE cxx_std_20)
  target_compile_options(test_${layer} PRIVATE -O1)
  clsoa_enable_warnings(test_${layer})
endforeach()

add_executable(test_guarantees faults.cpp limits.cpp random_programs.cpp threads.cpp whole_gpu.cpp)
set_target_properties(test_guarantees PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 4)
target_link_libraries(test_guarantees PRIVATE test_support test_layer)
target_precompile_headers(test_guarantees REUSE_FROM test_headers)
clsoa_enable_warnings(test_guarantees)

add_executable(test_exit exit.cpp)
target_link_libraries(test_exit PRIVATE clsoa::clsoa test_layer)
target_compile_options(test_exit PRIVATE -O0)
clsoa_enable_warnings(test_exit)

# Oclgrind goes through layers only when the ICD loader loads it.
find_file(CLSOA_OCLGRIND_DRIVER liboclgrind-rt-icd.so PATH_SUFFIXES lib/oclgrind lib)
if(CLSOA_OCLGRIND_DRIVER)
  set(oclgrind_icd "${CMAKE_CURRENT_BINARY_DIR}/oclgrind.icd")
  file(WRITE "${oclgrind_icd}" "${CLSOA_OCLGRIND_DRIVER}\n")
else()
  clsoa_add_skipped_test(guarantees.oclgrind "the ICD of Oclgrind (Debian and Ubuntu: oclgrind)")
endif()

# clsoa_add_guarantee(<name> <command>... ON <driver>... [ENVIRONMENT <variable>=<value>...])
#
# A driver is default, rusticl, oclgrind, or uninitialised for Oclgrind with that check.
function(clsoa_add_guarantee name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ON;ENVIRONMENT")
  foreach(driver IN LISTS arg_ON)
    set(test guarantees.${name})
    set(environment "OPENCL_LAYERS=$<TARGET_FILE:test_layer>" ${arg_ENVIRONMENT})
    if(driver STREQUAL default)
      add_test(NAME ${test} COMMAND ${arg_UNPARSED_ARGUMENTS})
    elseif(driver STREQUAL rusticl AND CLSOA_RUSTICL)
      clsoa_add_rusticl_test(${test} ${arg_UNPARSED_ARGUMENTS})
      string(APPEND test .rusticl)
    elseif(NOT driver STREQUAL rusticl AND CLSOA_OCLGRIND_DRIVER)
      string(APPEND test .${driver})
      add_test(NAME ${test} COMMAND ${arg_UNPARSED_ARGUMENTS})
      set_tests_properties(${test} PROPERTIES LABELS oclgrind
                           FAIL_REGULAR_EXPRESSION "\tKernel: |OCLGRIND FATAL")
      list(APPEND environment "OCL_ICD_VENDORS=${oclgrind_icd}" CLSOA_DEVICE=oclgrind
           OCLGRIND_DATA_RACES=1)
      if(driver STREQUAL uninitialised)
        # The check does not know an instruction that the optimiser emits.
        list(APPEND environment OCLGRIND_UNINITIALIZED=1 OCLGRIND_BUILD_OPTIONS=-cl-opt-disable
             "OPENCL_LAYERS=$<TARGET_FILE:test_oclgrind_layer>")
      endif()
    else()
      continue()
    endif()
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT ${environment})
    set_tests_properties(${test} PROPERTIES TIMEOUT 240)
    clsoa_may_skip(${test})
  endforeach()
endfunction()

foreach(tag faults shortage traffic)
  clsoa_add_guarantee(${tag} test_guarantees "[${tag}]" ON default)
endforeach()
clsoa_add_guarantee(limits test_guarantees "[limits]~[memory]" ON default rusticl)
clsoa_add_guarantee(memory test_guarantees "[memory]" ON default)
set(shared CLSOA_TRANSFER=shared)
set(discrete CLSOA_TRANSFER=discrete CLSOA_CHECK=1)
foreach(path shared discrete)
  clsoa_add_guarantee(${path} test_guarantees "[random]" ON default rusticl ENVIRONMENT ${${path}})
  clsoa_add_guarantee(threads.${path} test_guarantees "[threads]" ON default rusticl
                      ENVIRONMENT ${${path}})
endforeach()
clsoa_add_guarantee(random test_guarantees "[random]~[slow]" ON uninitialised)
clsoa_add_guarantee(exit test_exit ON default rusticl oclgrind)
clsoa_add_guarantee(exit_from_a_thread test_exit from-a-thread ON default rusticl)
foreach(suite launch soa_vector blocks)
  clsoa_add_guarantee(${suite} test_${suite} "~[slow]" ON uninitialised)
endforeach()

if(TARGET clsoa_capture)
  target_sources(test_guarantees PRIVATE fuzz.cpp)
  target_link_libraries(test_guarantees PRIVATE clsoa_capture)
  clsoa_add_guarantee(fuzz test_guarantees "[fuzz]" ON default)
endif()

set(CLSOA_GENERATED_RECORDS 3 CACHE STRING "How many random structs the tests generate")
# Files of 20, which compile side by side.
math(EXPR last "${CLSOA_GENERATED_RECORDS} - 1")
foreach(first RANGE 0 ${last} 20)
  math(EXPR count "${CLSOA_GENERATED_RECORDS} - ${first}")
  if(count GREATER 20)
    set(count 20)
  endif()
  set(file records_${first}_${count}.cpp)
  add_custom_command(OUTPUT ${file} DEPENDS generate_records.py VERBATIM
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/generate_records.py" ${first} ${count} ${file})
  target_sources(test_guarantees PRIVATE ${file})
endforeach()
clsoa_add_guarantee(generated test_guarantees "[generated]" ON default rusticl
                    ENVIRONMENT CLSOA_TRANSFER=discrete)

clsoa_add_python_test(guarantees.layers "${CMAKE_CURRENT_SOURCE_DIR}" layers)
set_tests_properties(guarantees.layers PROPERTIES
  ENVIRONMENT "CLSOA_NM=${CMAKE_NM};CLSOA_OBJECTS=$<JOIN:$<TARGET_OBJECTS:clsoa_static>,|>")
