file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(BUILD_SHARED_LIBS)
  # Otherwise it would have its own copies of variables that it shares with the library.
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  set(CMAKE_VISIBILITY_INLINES_HIDDEN OFF)
endif()
add_library(clsoa_mpi STATIC ${sources})
add_library(clsoa::mpi ALIAS clsoa_mpi)
target_include_directories(clsoa_mpi PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(clsoa_mpi PUBLIC clsoa::clsoa MPI::MPI_CXX)
set_target_properties(clsoa_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON
                      UNITY_BUILD ${CLSOA_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
clsoa_embed_kernels(clsoa_mpi route record_exchange)
clsoa_enable_warnings(clsoa_mpi)

# An export set of its own, so that find_package(clsoa) needs no MPI.
install(TARGETS clsoa_mpi EXPORT clsoa-mpi-targets)
install(EXPORT clsoa-mpi-targets NAMESPACE clsoa:: DESTINATION "${package_dir}")
