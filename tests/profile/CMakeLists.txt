# These tests run whole programs and read what they print, which Python does best.
add_executable(plain_opencl plain_opencl.cpp)
target_link_libraries(plain_opencl PRIVATE OpenCL::OpenCL)
clsoa_enable_warnings(plain_opencl)

set(suites summary)
if(TARGET oclgrind-plugin AND CLSOA_OCLGRIND)
  list(APPEND suites accesses tool)
endif()
foreach(suite IN LISTS suites)
  add_test(NAME profile.${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST profile.${suite} PROPERTY ENVIRONMENT
    TOOL=$<TARGET_FILE:clsoa-profile>
    WORKLOADS=$<TARGET_FILE:profile_workloads>
    PLAIN_OPENCL=$<TARGET_FILE:plain_opencl>)
endforeach()
