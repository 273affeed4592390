# Programs that are tests as a whole: each passes by its exit status.
function(clsoa_add_process_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE clsoa::clsoa)
  target_compile_options(${name} PRIVATE -O0)
  clsoa_enable_warnings(${name})
endfunction()

function(clsoa_add_process_test name environment)
  add_test(NAME process.${name} COMMAND ${ARGN})
  set_tests_properties(process.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endfunction()

clsoa_add_process_program(test_fork fork.cpp)
clsoa_add_process_test(fork.shared CLSOA_TRANSFER=shared test_fork)
clsoa_add_process_test(fork.discrete CLSOA_TRANSFER=discrete test_fork)
clsoa_add_process_test(fork.profiled CLSOA_PROFILE=1 test_fork)
# Only the parent prints a profile.
set_tests_properties(process.fork.profiled PROPERTIES
  FAIL_REGULAR_EXPRESSION "clsoa profile.*clsoa profile")

clsoa_add_process_program(test_default_queue default_queue.cpp)
clsoa_add_process_test(default_queue "" test_default_queue)

# With hidden symbols, nothing but clsoa itself keeps the plugin in memory.
add_library(test_plugin MODULE plugin.cpp)
target_link_libraries(test_plugin PRIVATE clsoa::clsoa)
target_compile_options(test_plugin PRIVATE -O0 -fvisibility=hidden)
target_link_options(test_plugin PRIVATE LINKER:--exclude-libs,ALL)
clsoa_enable_warnings(test_plugin)

add_executable(test_plugin_host plugin_host.cpp)
target_compile_features(test_plugin_host PRIVATE cxx_std_20)
target_link_libraries(test_plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
clsoa_enable_warnings(test_plugin_host)
clsoa_add_process_test(plugin "" test_plugin_host $<TARGET_FILE:test_plugin>)

clsoa_add_process_program(test_debug_mode debug_mode.cpp)
target_compile_definitions(test_debug_mode PRIVATE _GLIBCXX_DEBUG)
clsoa_add_process_test(debug_mode CLSOA_PROFILE=1 test_debug_mode)

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBCXX__ cstddef CLSOA_USES_LIBSTDCXX)
if(CLSOA_USES_LIBSTDCXX)
  add_library(test_old_strings OBJECT old_strings.cpp)
  target_link_libraries(test_old_strings PRIVATE clsoa::clsoa)
  target_compile_definitions(test_old_strings PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
  clsoa_add_process_test(old_strings "" "${CMAKE_CXX_COMPILER}" -o old_strings
    $<TARGET_OBJECTS:test_old_strings> $<TARGET_FILE:clsoa_static> "${OpenCL_LIBRARY}")
  set_tests_properties(process.old_strings PROPERTIES
    PASS_REGULAR_EXPRESSION "undefined [^\n]*clsoa_built_with_GLIBCXX_USE_CXX11_ABI_0")
else()
  clsoa_add_skipped_test(process.old_strings "libstdc++")
endif()

# The library itself need not be built with the sanitizer, but it cannot be built with another.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  clsoa_add_process_program(test_stale_read stale_read.cpp)
  target_compile_options(test_stale_read PRIVATE -fsanitize=address -g1)
  target_link_options(test_stale_read PRIVATE -fsanitize=address)
  clsoa_add_process_test(stale_read "CLSOA_CHECK=1;ASAN_OPTIONS=protect_shadow_gap=0" test_stale_read)
  set_tests_properties(process.stale_read PROPERTIES
    LABELS diagnostics PASS_REGULAR_EXPRESSION "use-after-poison.*#0 [^\n]*read_stale_record")
endif()
