find_package(benchmark REQUIRED)

add_executable(clsoa_bench
  harness.cpp
  transfers.cpp
  kernels.cpp
  overhead.cpp
)
target_link_libraries(clsoa_bench PRIVATE clsoa::clsoa benchmark::benchmark)
clsoa_enable_warnings(clsoa_bench)

set(includes "$<JOIN:$<TARGET_PROPERTY:clsoa,INTERFACE_INCLUDE_DIRECTORIES>,' -I'>")
set_property(SOURCE overhead.cpp PROPERTY COMPILE_DEFINITIONS
  "CLSOA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "CLSOA_COMPILE_COMMAND=\"'${CMAKE_CXX_COMPILER}' -std=c++20 -O2 -c -o /dev/null -I'${includes}'\"")

# What the compile-time benchmarks compile. It is a target only so that it is linted.
add_library(compile_subjects OBJECT EXCLUDE_FROM_ALL compile/bare.cpp compile/wide.cpp)
target_link_libraries(compile_subjects PRIVATE clsoa::clsoa)
