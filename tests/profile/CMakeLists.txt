clsoa_add_test(api_capture NO_DEVICE)

# The other tests run whole programs and read what they print, which Python does best.
add_executable(plain_opencl plain_opencl.cpp)
target_link_libraries(plain_opencl PRIVATE OpenCL::OpenCL)
clsoa_enable_warnings(plain_opencl)

add_executable(loaded_opencl plain_opencl.cpp)
target_compile_definitions(loaded_opencl PRIVATE LOADS_AT_RUN_TIME)
target_include_directories(loaded_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(loaded_opencl PRIVATE ${CMAKE_DL_LIBS})
clsoa_enable_warnings(loaded_opencl)

add_executable(opencl_features opencl_features.cpp)
target_include_directories(opencl_features SYSTEM PRIVATE "${CLSOA_CLHPP_DIR}")
target_link_libraries(opencl_features PRIVATE OpenCL::OpenCL)
target_compile_options(opencl_features PRIVATE -O0)
clsoa_enable_warnings(opencl_features)

set(suites summary tune prediction)
if(TARGET oclgrind-plugin AND CLSOA_OCLGRIND)
  list(APPEND suites accesses capture tool)
else()
  clsoa_add_skipped_test(profile.tool "Oclgrind and its headers (Debian: liboclgrind-dev, llvm-dev)")
endif()
foreach(suite IN LISTS suites)
  clsoa_add_python_test(profile.${suite} "${CMAKE_CURRENT_SOURCE_DIR}" ${suite})
  set_property(TEST profile.${suite} PROPERTY ENVIRONMENT
    TOOL=$<TARGET_FILE:clsoa-profile>
    WORKLOADS=$<TARGET_FILE:profile_workloads>
    FEATURES=$<TARGET_FILE:opencl_features>
    LOADED_OPENCL=$<TARGET_FILE:loaded_opencl>
    PLAIN_OPENCL=$<TARGET_FILE:plain_opencl>)
endforeach()
set_property(TEST profile.tune profile.prediction APPEND PROPERTY
             ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:test_clock_layer>)
clsoa_may_skip(profile.prediction)
