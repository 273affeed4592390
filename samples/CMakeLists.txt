# Each sample checks its own result, so each is also a test.
function(clsoa_add_sample name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE clsoa::clsoa)
  clsoa_enable_warnings(${name})
  add_test(NAME sample.${name} COMMAND ${name})
  set_tests_properties(sample.${name} PROPERTIES LABELS sample)
endfunction()

clsoa_add_sample(01_dim 01_dim.cpp)
clsoa_add_sample(02_image_filter 02_image_filter.cpp)
clsoa_add_sample(03_charge_spread 03_charge_spread.cpp)
clsoa_add_sample(04_path_tracer 04_path_tracer/main.cpp)
target_compile_definitions(04_path_tracer PRIVATE
  "SAMPLE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/04_path_tracer\"")
foreach(name before after raw_before raw_after)
  clsoa_add_sample(05_${name} 05_porting/${name}.cpp)
  target_compile_definitions(05_${name} PRIVATE
    "SAMPLE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}/05_porting\"")
endforeach()
clsoa_add_sample(06_streaming 06_streaming.cpp)

file(READ demo/sky.cl sky_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS demo/sky.cl)
file(CONFIGURE OUTPUT sky_source.hpp @ONLY
     CONTENT "inline constexpr const char* sky_source = R\"cl(@sky_source@)cl\";\n")
clsoa_add_sample(demo demo/main.cpp demo/scene.cpp demo/timing.cpp)
set_target_properties(demo PROPERTIES UNITY_BUILD ON)
target_include_directories(demo PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
