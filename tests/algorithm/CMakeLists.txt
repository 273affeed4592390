foreach(name algorithm sort runs)
  clsoa_add_test(${name})
  if(CLSOA_OCLGRIND)
    add_test(NAME ${name}.small_groups COMMAND "${PROJECT_SOURCE_DIR}/tests/support/under_oclgrind"
             "${CLSOA_OCLGRIND}" $<TARGET_FILE:test_${name}> "[sizes]")
    set_tests_properties(${name}.small_groups PROPERTIES
                         LABELS oclgrind ENVIRONMENT OCLGRIND_MAX_WGSIZE=12)
  endif()
endforeach()

if(CLSOA_OCLGRIND)
  add_test(NAME algorithm.small_memory COMMAND "${PROJECT_SOURCE_DIR}/tests/support/under_oclgrind"
           "${CLSOA_OCLGRIND}" $<TARGET_FILE:test_algorithm> "[small_memory]")
  set_tests_properties(algorithm.small_memory PROPERTIES LABELS oclgrind)
endif()
