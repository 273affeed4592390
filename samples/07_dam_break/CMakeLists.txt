# A library, so that the benchmark times the same code.
add_library(dam_break STATIC simulation.cpp)
target_include_directories(dam_break INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(dam_break PUBLIC "DAM_BREAK_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
target_link_libraries(dam_break PUBLIC clsoa::mpi)
clsoa_enable_warnings(dam_break)

add_executable(07_dam_break main.cpp picture.cpp)
target_link_libraries(07_dam_break PRIVATE dam_break)
set_target_properties(07_dam_break PROPERTIES UNITY_BUILD ON)
clsoa_enable_warnings(07_dam_break)

# Two of four slabs start empty, and the water reaches both. One rank goes first, so that four do
# not each build the same programs.
clsoa_add_mpi_test(sample.07_dam_break.1 1 $<TARGET_FILE:07_dam_break> --particles 864 --seconds 0.01 --frames frames.1)
clsoa_add_mpi_test(sample.07_dam_break.4 4 $<TARGET_FILE:07_dam_break> --particles 864 --seconds 0.35 --frames frames.4 --compare)
set_tests_properties(sample.07_dam_break.4 PROPERTIES DEPENDS sample.07_dam_break.1)
set_property(TEST sample.07_dam_break.1 sample.07_dam_break.4 APPEND PROPERTY LABELS sample)
