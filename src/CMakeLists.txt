add_library(clsoa STATIC
  schema/half.cpp
  schema/layout.cpp
  schema/names.cpp
  schema/node.cpp
  schema/schema.cpp
  schema/value_type.cpp
  codegen/adopt.cpp
  codegen/block.cpp
  codegen/parameters.cpp
  codegen/prelude.cpp
  codegen/struct_types.cpp
  codegen/syntax.cpp
  codegen/transfer_source.cpp
  codegen/type_probe.cpp
  codegen/view.cpp
  coherence/ledger.cpp
  coherence/sentinel.cpp
  runtime/capabilities.cpp
  runtime/command_log.cpp
  runtime/command_stream.cpp
  runtime/compiler.cpp
  runtime/device_choice.cpp
  runtime/handle.cpp
  runtime/host_memory.cpp
  runtime/pinning.cpp
  runtime/process_exit.cpp
  runtime/runtime.cpp
  runtime/runtime_registry.cpp
  runtime/status.cpp
  runtime/thread_pool.cpp
  storage/array_core.cpp
  storage/column_store.cpp
  storage/columns.cpp
  storage/container.cpp
  storage/damage.cpp
  storage/mirror.cpp
  storage/vector_core.cpp
  transfer/background.cpp
  transfer/device_convert.cpp
  transfer/host_convert.cpp
  transfer/lane.cpp
  transfer/mapped.cpp
  transfer/raw.cpp
  transfer/scattered.cpp
  transfer/selection.cpp
  transfer/staged.cpp
  transfer/transfer.cpp
  launch/argument_checks.cpp
  launch/binder.cpp
  launch/build_report.cpp
  launch/geometry.cpp
  launch/kernel_state.cpp
  launch/program_state.cpp
  launch/set_arguments.cpp
  launch/signature.cpp
  launch/subset.cpp
  launch/values.cpp
)
add_library(clsoa::clsoa ALIAS clsoa)
add_subdirectory(algorithm)
add_subdirectory(profile)

target_compile_features(clsoa PUBLIC cxx_std_20)
target_include_directories(clsoa
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(clsoa SYSTEM PUBLIC "$<BUILD_INTERFACE:${CLSOA_CLHPP_DIR}>")
target_link_libraries(clsoa PUBLIC OpenCL::OpenCL Boost::headers PRIVATE Threads::Threads)
set_target_properties(clsoa PROPERTIES POSITION_INDEPENDENT_CODE ON)
clsoa_embed_kernels(clsoa prelude transfer type_probe)
clsoa_enable_warnings(clsoa)
