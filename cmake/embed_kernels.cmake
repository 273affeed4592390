# clsoa_embed_kernels(<target> <name>...) lets the target's sources include "kernels/<name>.hpp",
# which holds kernels/<name>.cl as clsoa::detail::kernels::<name>. Nothing is read at run time.
function(clsoa_embed_kernels target)
  set(generated "${PROJECT_BINARY_DIR}/generated")
  foreach(name IN LISTS ARGN)
    set(source "${PROJECT_SOURCE_DIR}/kernels/${name}.cl")
    file(READ "${source}" text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    configure_file("${PROJECT_SOURCE_DIR}/cmake/kernel.hpp.in" "${generated}/kernels/${name}.hpp" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE "${generated}")
endfunction()
