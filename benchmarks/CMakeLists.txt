if(BUILD_SHARED_LIBS)
  message(FATAL_ERROR "The benchmarks time internals that a shared library hides; set BUILD_SHARED_LIBS=OFF")
endif()
find_package(benchmark REQUIRED)

add_library(bench_harness OBJECT harness.cpp)
target_link_libraries(bench_harness PUBLIC clsoa::clsoa benchmark::benchmark)
clsoa_enable_warnings(bench_harness)

add_executable(clsoa_bench
  transfers.cpp
  streaming.cpp
  conversion.cpp
  kernels.cpp
  plain_kernels.cpp
  first_use.cpp
  overhead.cpp
  source.cpp
)
target_include_directories(clsoa_bench PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(clsoa_bench PRIVATE bench_harness)
clsoa_enable_warnings(clsoa_bench)
# A short loop that crosses a cache line is slower, so the linker would pick the winner.
target_compile_options(clsoa_bench PRIVATE -falign-loops=64)
set_target_properties(clsoa_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
add_subdirectory(algorithms)

add_executable(first_sort first_sort.cpp)
target_link_libraries(first_sort PRIVATE clsoa::clsoa benchmark::benchmark)
clsoa_enable_warnings(first_sort)
target_compile_definitions(clsoa_bench PRIVATE "CLSOA_FIRST_SORT=\"$<TARGET_FILE:first_sort>\"")
add_dependencies(clsoa_bench first_sort)

if(TARGET oclgrind-plugin)
  target_sources(clsoa_bench PRIVATE profiler.cpp)
  target_compile_definitions(clsoa_bench PRIVATE
    "CLSOA_PROFILE_TOOL=\"$<TARGET_FILE:clsoa-profile>\""
    "CLSOA_WORKLOADS=\"$<TARGET_FILE:profile_workloads>\"")
  add_dependencies(clsoa_bench clsoa-profile profile_workloads)
endif()

set(includes "$<JOIN:$<TARGET_PROPERTY:clsoa,INTERFACE_INCLUDE_DIRECTORIES>,' -I'>")
target_compile_definitions(clsoa_bench PRIVATE
  "CLSOA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "CLSOA_COMPILE_COMMAND=\"'${CMAKE_CXX_COMPILER}' -std=c++20 -O2 -c -o /dev/null -I'${includes}'\"")

# What the compile-time benchmarks compile. It is a target only so that it is linted.
add_library(compile_subjects OBJECT EXCLUDE_FROM_ALL compile/bare.cpp compile/wide.cpp)
target_link_libraries(compile_subjects PRIVATE clsoa::clsoa)
