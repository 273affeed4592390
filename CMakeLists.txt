cmake_minimum_required(VERSION 3.25)
project(clsoa VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Plain structs on the host, one buffer per field in OpenCL kernels")

option(CLSOA_BUILD_PROFILER "Build clsoa-profile (it needs Oclgrind to analyse)" ${PROJECT_IS_TOP_LEVEL})
option(CLSOA_BUILD_TESTS "Build the tests (needs Catch2 2 or 3)" OFF)
option(CLSOA_BUILD_SAMPLES "Build the samples" OFF)
option(CLSOA_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(OpenCL 1.2 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_path(CLSOA_CLHPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED
          DOC "The folder that holds CL/opencl.hpp (Debian and Ubuntu: opencl-clhpp-headers)")

include(GNUInstallDirs)
include(cmake/embed_kernels.cmake)
include(cmake/warnings.cmake)

add_subdirectory(src)
include(cmake/packaging.cmake)

if(CLSOA_BUILD_PROFILER)
  add_subdirectory(tools/profile)
endif()
if(CLSOA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(CLSOA_BUILD_PROFILER)
    add_subdirectory(tests/profile)
  endif()
endif()
if(CLSOA_BUILD_SAMPLES)
  add_subdirectory(samples)
endif()
if(CLSOA_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
