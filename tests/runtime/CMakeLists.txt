clsoa_add_test(device_choice NO_DEVICE)
clsoa_add_test(version NO_DEVICE)
clsoa_add_test(adopted_queue BOTH_PATHS)

function(clsoa_add_host_api_test name)
  add_executable(test_${name} host_apis.cpp)
  target_link_libraries(test_${name} PRIVATE clsoa::clsoa)
  target_compile_definitions(test_${name} PRIVATE ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0)
  clsoa_enable_warnings(test_${name})
  add_test(NAME host_api.${name} COMMAND test_${name})
endfunction()

set(versions 120)
if(NOT CMAKE_CROSSCOMPILING)  # Wine's loader has only the functions of OpenCL 1.2.
  list(APPEND versions 300)
endif()
foreach(version IN LISTS versions)
  set(target CL_HPP_TARGET_OPENCL_VERSION=${version})
  clsoa_add_host_api_test(clhpp_${version} ${target})
  clsoa_add_host_api_test(clhpp_${version}_exceptions ${target} CL_HPP_ENABLE_EXCEPTIONS)
endforeach()
# Boost 1.74 uses std::unary_function, which libc++ otherwise leaves out.
clsoa_add_host_api_test(boost_compute WITH_BOOST_COMPUTE
                        _LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION)

add_test(NAME host_api.no_clhpp_in_library COMMAND "${CMAKE_NM}" --demangle $<TARGET_FILE:clsoa_static>)
set_tests_properties(host_api.no_clhpp_in_library PROPERTIES
  PASS_REGULAR_EXPRESSION "clsoa::detail::launch" FAIL_REGULAR_EXPRESSION "[^a-z_]cl::")
