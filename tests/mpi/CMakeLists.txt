add_executable(test_mpi mpi.cpp)
target_link_libraries(test_mpi PRIVATE test_support clsoa::mpi)
clsoa_enable_warnings(test_mpi)

# Every rank must meet the test cases in one order.
foreach(ranks 1 2 4)
  clsoa_add_mpi_test(mpi.${ranks} ${ranks} $<TARGET_FILE:test_mpi> --order decl)
endforeach()
# One rank goes first, so that the others find their programs in the driver's cache.
set_tests_properties(mpi.2 mpi.4 PROPERTIES DEPENDS mpi.1)
