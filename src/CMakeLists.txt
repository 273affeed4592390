# The tools and tests use internals, which a shared library hides, so they link clsoa_static.
if(BUILD_SHARED_LIBS AND NOT WIN32)
  # The version script cannot export what a parent project's settings would hide.
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  set(CMAKE_VISIBILITY_INLINES_HIDDEN OFF)
  set(archive clsoa_static)
  add_library(clsoa_static STATIC)
  add_library(clsoa SHARED $<TARGET_OBJECTS:clsoa_static>)
  # Programs inline the containers' members, so each minor release has its own soname.
  set_target_properties(clsoa PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  include("${PROJECT_SOURCE_DIR}/cmake/exports.cmake")
  set(libraries clsoa clsoa_static)
else()
  set(archive clsoa)
  add_library(clsoa STATIC)
  add_library(clsoa_static ALIAS clsoa)
  set(libraries clsoa)
endif()
add_library(clsoa::clsoa ALIAS clsoa)

foreach(library IN LISTS libraries)
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                               "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_include_directories(${library} SYSTEM PUBLIC "$<BUILD_INTERFACE:${CLSOA_CLHPP_DIR}>")
  target_link_libraries(${library} PUBLIC OpenCL::OpenCL Boost::headers
                        PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# Each layer is compiled as one unit: parsing the standard headers is most of the work.
set_target_properties(${archive} PROPERTIES UNITY_BUILD ${CLSOA_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
foreach(layer schema layout source codegen translate coherence runtime transfer storage launch algorithm profile)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  target_sources(${archive} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()
if(WIN32)
  target_sources(${archive} PRIVATE system/windows.cpp)
  target_link_libraries(${archive} PRIVATE ntdll)
  set_source_files_properties(system/windows.cpp PROPERTIES COMPILE_DEFINITIONS NOMINMAX=1)
else()
  target_sources(${archive} PRIVATE system/linux.cpp)
endif()

target_include_directories(${archive} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
set_target_properties(${archive} PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Otherwise position-independent code is never inlined, which a launch would pay for.
target_compile_options(${archive} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
clsoa_embed_kernels(${archive} column_slots convert copy_if_nvidia copy_values expression filter
                    gather group_chain_nvidia min_max_element packed_rows prelude radix_key
                    radix_pass_nvidia radix_sort rank_sort reduce reduce_by_key run_sum scatter
                    sort_nvidia translated type_probe work_group)
clsoa_enable_warnings(${archive})
