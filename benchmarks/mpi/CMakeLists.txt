# A program of its own, for two ranks.
add_executable(clsoa_bench_mpi ranks.cpp migrate.cpp dam_break.cpp)
target_link_libraries(clsoa_bench_mpi PRIVATE bench_harness dam_break)
target_compile_definitions(clsoa_bench_mpi PRIVATE "BENCHMARK_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
set_target_properties(clsoa_bench_mpi PROPERTIES UNITY_BUILD ON)
clsoa_enable_warnings(clsoa_bench_mpi)
