# Tests of what existing programs bring with them: their structs, sources, blocks and runtime.

clsoa_add_test(records BOTH_PATHS)
clsoa_add_test(sources)
clsoa_add_test(blocks)
clsoa_add_test(barriers)
clsoa_add_test(kernel_checks)
clsoa_add_test(their_runtime BOTH_PATHS)
clsoa_add_test(their_structs BOTH_PATHS SOURCES declared_types.cpp)

find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_link_libraries(test_their_structs PRIVATE Eigen3::Eigen)
  target_compile_definitions(test_their_structs PRIVATE CLSOA_TEST_EIGEN)
else()
  clsoa_add_skipped_test(their_structs.eigen "Eigen (Debian and Ubuntu: libeigen3-dev)")
endif()

find_path(CLSOA_GLM_DIR glm/glm.hpp)
if(CLSOA_GLM_DIR)
  target_include_directories(test_their_structs SYSTEM PRIVATE "${CLSOA_GLM_DIR}")
  target_compile_definitions(test_their_structs PRIVATE CLSOA_TEST_GLM)
else()
  clsoa_add_skipped_test(their_structs.glm "glm (Debian and Ubuntu: libglm-dev)")
endif()

function(clsoa_add_host_api_test name)
  add_executable(test_${name} host_apis.cpp)
  target_link_libraries(test_${name} PRIVATE clsoa::clsoa)
  target_compile_definitions(test_${name} PRIVATE ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0)
  clsoa_enable_warnings(test_${name})
  add_test(NAME host_api.${name} COMMAND test_${name})
endfunction()

foreach(version 120 300)
  set(target CL_HPP_TARGET_OPENCL_VERSION=${version})
  clsoa_add_host_api_test(clhpp_${version} ${target})
  clsoa_add_host_api_test(clhpp_${version}_exceptions ${target} CL_HPP_ENABLE_EXCEPTIONS)
endforeach()
clsoa_add_host_api_test(boost_compute WITH_BOOST_COMPUTE)

add_test(NAME host_api.no_clhpp_in_library COMMAND "${CMAKE_NM}" --demangle $<TARGET_FILE:clsoa>)
set_tests_properties(host_api.no_clhpp_in_library PROPERTIES
  PASS_REGULAR_EXPRESSION "clsoa::detail::launch" FAIL_REGULAR_EXPRESSION "[^a-z_]cl::")

add_subdirectory(must_not_compile)
add_subdirectory(process)
