# These tests run whole programs and read what they print, which Python does best.
add_executable(plain_opencl plain_opencl.cpp)
target_link_libraries(plain_opencl PRIVATE OpenCL::OpenCL)
clsoa_enable_warnings(plain_opencl)

set(suites summary)
if(TARGET oclgrind-plugin AND CLSOA_OCLGRIND)
  list(APPEND suites accesses tool)
else()
  clsoa_add_skipped_test(profile.tool "Oclgrind and its headers (Debian: liboclgrind-dev, llvm-14-dev)")
endif()
foreach(suite IN LISTS suites)
  clsoa_add_python_test(profile.${suite} "${CMAKE_CURRENT_SOURCE_DIR}" ${suite})
  set_property(TEST profile.${suite} PROPERTY ENVIRONMENT
    TOOL=$<TARGET_FILE:clsoa-profile>
    WORKLOADS=$<TARGET_FILE:profile_workloads>
    PLAIN_OPENCL=$<TARGET_FILE:plain_opencl>)
endforeach()
