# The build tree is laid out like an installation, so the tool finds its parts in one way.
set(parts "${CMAKE_INSTALL_LIBDIR}/clsoa")
file(RELATIVE_PATH parts_from_tool "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/clsoa")
set(tool_folder "${PROJECT_BINARY_DIR}/bin")

# A program or library that only the tool uses.
function(clsoa_add_part target)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY "$<1:${tool_folder}/${parts_from_tool}>"
    LIBRARY_OUTPUT_DIRECTORY "$<1:${tool_folder}/${parts_from_tool}>")
  clsoa_enable_warnings(${target})
  add_dependencies(clsoa-profile ${target})
  install(TARGETS ${target} DESTINATION "${parts}")
endfunction()

file(READ report.css style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.css)
configure_file(report_style.hpp.in report_style.hpp @ONLY)

add_library(clsoa_capture OBJECT capture.cpp replay_source.cpp traits_text.cpp)
set_target_properties(clsoa_capture PROPERTIES UNITY_BUILD ON)
target_include_directories(clsoa_capture PUBLIC . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(clsoa_capture PUBLIC clsoa_static)
clsoa_enable_warnings(clsoa_capture)

add_executable(clsoa-profile
  advice.cpp
  analysis.cpp
  capture_report.cpp
  capturing.cpp
  coalescing.cpp
  html_report.cpp
  json_report.cpp
  layout_model.cpp
  main.cpp
  options.cpp
  process.cpp
  report.cpp
  simulator.cpp
  source_lines.cpp
  text_report.cpp
  tuner.cpp
  tuning_text.cpp
)
target_include_directories(clsoa-profile PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(clsoa-profile PRIVATE "CLSOA_PARTS_FOLDER=\"${parts_from_tool}\"")
target_link_libraries(clsoa-profile PRIVATE clsoa_capture)
set_target_properties(clsoa-profile PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      RUNTIME_OUTPUT_DIRECTORY "$<1:${tool_folder}>")
clsoa_enable_warnings(clsoa-profile)
install(TARGETS clsoa-profile)

add_executable(clsoa-tune
  tune/candidates.cpp
  tune/launch_trial.cpp
  tune/launch_variant.cpp
  tune/launch_weights.cpp
  tune/macro_record.cpp
  tune/main.cpp
  tune/record_bytes.cpp
  tune/record_tuner.cpp
  tune/replay_device.cpp
  tune/workload.cpp
  tune/written_launch.cpp
)
target_link_libraries(clsoa-tune PRIVATE clsoa_capture)
set_target_properties(clsoa-tune PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
clsoa_add_part(clsoa-tune)

# The layer must not call the loader, so it takes from the library only layers without OpenCL.
set(shared api_capture.cpp capture_writer.cpp command_times.cpp source_files.cpp)
list(TRANSFORM shared PREPEND "${PROJECT_SOURCE_DIR}/src/profile/")
add_library(clsoa-layer MODULE layer/layer.cpp layer/commands.cpp layer/kernels.cpp layer/queues.cpp ${shared})
target_link_libraries(clsoa-layer PRIVATE "$<TARGET_FILE:clsoa_static>" Threads::Threads)
target_compile_options(clsoa-layer PRIVATE -fvisibility=hidden)
# Its handler for exit runs after a loader may have closed it.
target_link_options(clsoa-layer PRIVATE "LINKER:-z,nodelete,--exclude-libs,ALL")
set_target_properties(clsoa-layer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(clsoa-preload MODULE layer/preload.cpp)
target_compile_definitions(clsoa-preload PRIVATE "CLSOA_LAYER_FILE=\"$<TARGET_FILE_NAME:clsoa-layer>\"")
target_compile_options(clsoa-preload PRIVATE -O2 -foptimize-sibling-calls -fno-exceptions -fno-sanitize=all)
target_link_libraries(clsoa-preload PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(clsoa-preload PRIVATE -fno-sanitize=all "LINKER:--as-needed")

foreach(library clsoa-layer clsoa-preload)
  target_compile_features(${library} PRIVATE cxx_std_20)
  target_include_directories(${library} PRIVATE . "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
  target_include_directories(${library} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  clsoa_add_part(${library})
endforeach()

include("${PROJECT_SOURCE_DIR}/cmake/find_oclgrind.cmake")
if(oclgrind_missing)
  message(STATUS "clsoa-profile will time launches, but not analyse their accesses: ${oclgrind_missing}")
  return()
endif()

add_executable(clsoa-replay replay.cpp)
target_link_libraries(clsoa-replay PRIVATE clsoa_capture)
clsoa_add_part(clsoa-replay)

# LLVM's headers define the sanitizer's functions away, so this file is compiled without them.
set(system_layer "${PROJECT_SOURCE_DIR}/src/system/linux.cpp")
set_source_files_properties("${system_layer}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(oclgrind-plugin MODULE
  plugin/kernel_code.cpp
  plugin/launch_recorder.cpp
  plugin/plugin.cpp
  plugin/pointee_layout.cpp
  "${system_layer}"
)
set_target_properties(oclgrind-plugin PROPERTIES UNITY_BUILD ON)
target_compile_features(oclgrind-plugin PRIVATE cxx_std_20)
target_compile_definitions(oclgrind-plugin PRIVATE CL_TARGET_OPENCL_VERSION=300)  # As Oclgrind does.
# Oclgrind has no type information for its classes, except the exception that the plugin throws to
# it. libc++ matches that by address, so functions are hidden and types are not.
target_compile_options(oclgrind-plugin PRIVATE -fno-rtti -fvisibility-ms-compat)
target_include_directories(oclgrind-plugin
  PRIVATE . "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
target_include_directories(oclgrind-plugin
  SYSTEM PRIVATE "${CLSOA_OCLGRIND_INCLUDE_DIR}" "${CLSOA_LLVM_INCLUDE_DIR}" ${OpenCL_INCLUDE_DIRS})
target_link_libraries(oclgrind-plugin PRIVATE "${CLSOA_OCLGRIND_LIBRARY}" "${CLSOA_LLVM_LIBRARY}")
# The plugin shares strings and containers with Oclgrind, which is built on libstdc++.
target_compile_options(oclgrind-plugin PRIVATE $<$<CXX_COMPILER_ID:Clang>:-stdlib=libstdc++>)
target_link_options(oclgrind-plugin PRIVATE $<$<CXX_COMPILER_ID:Clang>:-stdlib=libstdc++>)
# Oclgrind unloads its plugins with each context, and this one counts launches across them.
target_link_options(oclgrind-plugin PRIVATE "LINKER:-z,nodelete")
clsoa_add_part(oclgrind-plugin)
