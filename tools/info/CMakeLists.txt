add_executable(clsoa-info main.cpp self_test.cpp)
target_include_directories(clsoa-info PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(clsoa-info PRIVATE clsoa_static)
set_target_properties(clsoa-info PROPERTIES UNITY_BUILD ON
                      RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
clsoa_enable_warnings(clsoa-info)
install(TARGETS clsoa-info)
