add_library(clsoa STATIC)
add_library(clsoa::clsoa ALIAS clsoa)

# Each layer is compiled as one unit: parsing the standard headers is most of the work.
set_target_properties(clsoa PROPERTIES UNITY_BUILD ${CLSOA_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
foreach(layer schema layout source codegen translate coherence runtime transfer storage launch algorithm profile)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  target_sources(clsoa PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()

target_compile_features(clsoa PUBLIC cxx_std_20)
target_include_directories(clsoa
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(clsoa SYSTEM PUBLIC "$<BUILD_INTERFACE:${CLSOA_CLHPP_DIR}>")
target_link_libraries(clsoa PUBLIC OpenCL::OpenCL Boost::headers
                      PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(clsoa PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Otherwise position-independent code is never inlined, which a launch would pay for.
target_compile_options(clsoa PRIVATE -fno-semantic-interposition)
clsoa_embed_kernels(clsoa convert copy_values expression filter gather min_max_element packed_rows
                    prelude radix_key radix_pass_nvidia radix_sort reduce reduce_by_key run_sum
                    scatter sort_nvidia translated type_probe wait_for_groups_nvidia work_group)
clsoa_enable_warnings(clsoa)
