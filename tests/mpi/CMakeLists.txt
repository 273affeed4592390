add_executable(test_mpi mpi.cpp $<TARGET_OBJECTS:clsoa_mpi>)
target_link_libraries(test_mpi PRIVATE test_support MPI::MPI_CXX)
clsoa_enable_warnings(test_mpi)

# Every rank must meet the test cases in one order.
clsoa_add_mpi_test(mpi.1 1 $<TARGET_FILE:test_mpi> --order decl "~[several]~[huge]")
foreach(ranks 2 4)
  clsoa_add_mpi_test(mpi.${ranks} ${ranks} $<TARGET_FILE:test_mpi> --order decl)
endforeach()
# One rank goes first, so that the others find their programs in the driver's cache.
set_tests_properties(mpi.2 mpi.4 PROPERTIES DEPENDS mpi.1)

foreach(level single serialized)
  clsoa_add_mpi_test(mpi.${level} 2 $<TARGET_FILE:test_mpi> "[threads]")
  set_tests_properties(mpi.${level} PROPERTIES ENVIRONMENT CLSOA_TEST_MPI_LEVEL=${level})
endforeach()

# PoCL gets the serial kernels; rusticl runs those that GPUs do.
clsoa_add_rusticl_test(mpi.2 "${PROJECT_SOURCE_DIR}/scripts/on_ranks" 2 $<TARGET_FILE:test_mpi> --order decl)
if(TEST mpi.2.rusticl)
  set_property(TEST mpi.2.rusticl APPEND PROPERTY LABELS mpi)
  set_property(TEST mpi.2.rusticl PROPERTY PROCESSORS 2)
endif()
