# What the shared library exports: chiefly these functions and classes of clsoa::detail.

# The public headers declare these. tests/guarantees/test_layers.py checks that none is missing.
set(for_programs
  adopt_kernel adopt_queue array_core build_path build_source container context_of default_runtime
  device_name_of device_of explanation_of find_kernel finish latest_source_of launch launch_stored
  lifetime_token log_of make_schema match_columns native_of parameter_list_source pin_memory
  prelude_source profile_text queue_of read_profile refuse_empty_kernel refuse_work_size
  register_profiler release_object retain_object set_arguments source_of store_argument transfers_of
  trim unpin_memory vector_core wait_for
  algorithm::bin algorithm::copy_if algorithm::count_if algorithm::erase_if algorithm::first_in_order
  algorithm::for_each algorithm::gather algorithm::partition algorithm::reduce
  algorithm::reduce_by_key algorithm::reduce_in_order algorithm::scan algorithm::scatter
  algorithm::sort algorithm::sort_by_key algorithm::sort_segments algorithm::unique)

# clsoa::mpi is always static, and uses these.
set(for_mpi
  command_log command_stream convert_value device_access device_layout device_name digest
  environment list_devices open_device pinned_pool placement refuse_forked_child
  require_queue require_room runtime::use schema share_device size_of traits_layout
  unsigned_name wait with_padding
  algorithm::algorithm_context algorithm::argument_pack algorithm::dense_values algorithm::find_starts
  algorithm::is_floating algorithm::is_signed_integer algorithm::locate_values
  algorithm::pending_records algorithm::radix_sort algorithm::require_supported algorithm::scratch
  algorithm::scratch_pool algorithm::without_sign)

set(patterns [[
clsoa::half::*;
clsoa::profile[!a-z_]*;
clsoa::to_string*;
clsoa::version*;
typeinfo*for?clsoa::error;
clsoa::detail::forked;
clsoa::detail::tuning;
]])
foreach(name IN LISTS for_programs for_mpi)
  # These are a function or a class's members, and a class's virtual table and type information.
  string(APPEND patterns "clsoa::detail::${name}[!a-z_]*;\n*?for?clsoa::detail::${name};\n")
endforeach()
set(version_script "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${version_script}" @ONLY
     CONTENT "{\nglobal: extern \"C++\" {\n@patterns@};\nlocal: *;\n};\n")
target_link_options(clsoa PRIVATE "LINKER:--version-script=${version_script}")
set_property(TARGET clsoa APPEND PROPERTY LINK_DEPENDS "${version_script}")
