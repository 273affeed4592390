find_package(benchmark REQUIRED)

add_library(bench_harness OBJECT harness.cpp)
target_link_libraries(bench_harness PUBLIC clsoa::clsoa benchmark::benchmark)
clsoa_enable_warnings(bench_harness)

add_executable(clsoa_bench
  transfers.cpp
  kernels.cpp
  overhead.cpp
)
target_link_libraries(clsoa_bench PRIVATE bench_harness)
clsoa_enable_warnings(clsoa_bench)

set(includes "$<JOIN:$<TARGET_PROPERTY:clsoa,INTERFACE_INCLUDE_DIRECTORIES>,' -I'>")
set_property(SOURCE overhead.cpp PROPERTY COMPILE_DEFINITIONS
  "CLSOA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "CLSOA_COMPILE_COMMAND=\"'${CMAKE_CXX_COMPILER}' -std=c++20 -O2 -c -o /dev/null -I'${includes}'\"")

# What the compile-time benchmarks compile. It is a target only so that it is linted.
add_library(compile_subjects OBJECT EXCLUDE_FROM_ALL compile/bare.cpp compile/wide.cpp)
target_link_libraries(compile_subjects PRIVATE clsoa::clsoa)
