add_library(clsoa STATIC)
add_library(clsoa::clsoa ALIAS clsoa)

# Each layer is compiled as one unit: parsing the standard headers is most of the work.
set_target_properties(clsoa PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
function(add_layer layer)
  list(TRANSFORM ARGN REPLACE ".+" "${layer}/\\0.cpp" OUTPUT_VARIABLE sources)
  target_sources(clsoa PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endfunction()

add_layer(schema half layout names node schema value_type)
add_layer(codegen adopt block parameters prelude struct_types syntax transfer_source type_probe
          view)
add_layer(coherence ledger sentinel)
add_layer(runtime build_options capabilities command_log command_stream compiler device_choice handle
          host_memory pinning process_exit runtime runtime_registry status thread_pool)
add_layer(storage array_core column_store column_transfers columns container damage foreign_buffer
          mirror vector_core)
add_layer(transfer conveyor courier device_convert host_convert lane mapped raw raw_plan scattered
          selection staged transfer)
add_layer(launch argument_checks binder build_report geometry kernel_state program_state
          set_arguments signature subset values)
add_layer(algorithm bundle expression expression_source field_uses filter move radix_sort reduce
          replacement result_reader scratch sort values workshop)
add_layer(profile capture_writer change_detector chrome_trace format kernel_tally launch_facts
          record_layout session source_files summary transfer_tally)

target_compile_features(clsoa PUBLIC cxx_std_20)
target_include_directories(clsoa
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(clsoa SYSTEM PUBLIC "$<BUILD_INTERFACE:${CLSOA_CLHPP_DIR}>")
target_link_libraries(clsoa PUBLIC OpenCL::OpenCL Boost::headers PRIVATE Threads::Threads)
set_target_properties(clsoa PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Otherwise position-independent code is never inlined, which a launch would pay for.
target_compile_options(clsoa PRIVATE -fno-semantic-interposition)
clsoa_embed_kernels(clsoa bundle expression filter group move prelude radix_key radix_sort
                    radix_sort_nvidia reduce transfer type_probe)
clsoa_enable_warnings(clsoa)
