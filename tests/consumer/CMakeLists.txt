# A program from outside the project. It fetches clsoa if CLSOA_GIT_URL is set, else finds it installed.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(CLSOA_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(clsoa GIT_REPOSITORY "${CLSOA_GIT_URL}" GIT_TAG "${CLSOA_GIT_TAG}")
  FetchContent_MakeAvailable(clsoa)
else()
  find_package(clsoa 0.1 REQUIRED ${CLSOA_COMPONENTS})
endif()

add_executable(consumer ../../samples/01_dim.cpp)
target_link_libraries(consumer PRIVATE clsoa::clsoa)

if(TARGET clsoa::mpi)
  add_executable(consumer_mpi ranks.cpp)
  target_link_libraries(consumer_mpi PRIVATE clsoa::mpi)
endif()
