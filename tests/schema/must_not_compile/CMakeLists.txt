foreach(name adapted_pointer copy_constructor member_of_computed misplaced_order old_header pointer
             string svm_pointer temporary_argument temporary_upload unlisted_option vector_member)
  if(name STREQUAL adapted_pointer AND NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    clsoa_add_skipped_test(must_not_compile.${name} "g++, since clang gives the index of an adapted member")
    continue()
  endif()
  set(target must_not_compile_${name})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  # The headers alone, so that a test never rebuilds the library beside other tests.
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:clsoa,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE
    $<IF:$<CXX_COMPILER_ID:GNU>,-fno-diagnostics-show-caret,-fno-caret-diagnostics>)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME must_not_compile.${name}
           COMMAND "${CMAKE_COMMAND}" "-DBUILD_DIR=${PROJECT_BINARY_DIR}" -DTARGET=${target}
                   "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp" -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
  set_tests_properties(must_not_compile.${name} PROPERTIES RESOURCE_LOCK build_tree LABELS diagnostics)
endforeach()
