find_package(benchmark REQUIRED)

add_executable(clsoa_bench
  harness.cpp
)
target_link_libraries(clsoa_bench PRIVATE clsoa::clsoa benchmark::benchmark)
clsoa_enable_warnings(clsoa_bench)
