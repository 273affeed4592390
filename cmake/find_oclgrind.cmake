# Finds Oclgrind's library and headers, and those of the very LLVM that it was built with.
# Sets oclgrind_missing to what it could not find.
find_library(CLSOA_OCLGRIND_LIBRARY oclgrind)
find_path(CLSOA_OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
if(NOT CLSOA_OCLGRIND_LIBRARY OR NOT CLSOA_OCLGRIND_INCLUDE_DIR)
  set(oclgrind_missing "Oclgrind was not found (Debian and Ubuntu: oclgrind, liboclgrind-dev)")
  return()
endif()

execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${CLSOA_OCLGRIND_LIBRARY}" OUTPUT_VARIABLE headers ERROR_QUIET)
# The library is libLLVM-14.so.1 up to LLVM 17, and then libLLVM.so.18.1.
if(NOT headers MATCHES "NEEDED +(libLLVM(-|\\.so\\.)([0-9]+)[^ \n]*)")
  set(oclgrind_missing "this Oclgrind does not use LLVM as a shared library")
  return()
endif()
set(llvm_file "${CMAKE_MATCH_1}")
set(llvm "${CMAKE_MATCH_3}")

# A new Oclgrind must not be paired with the LLVM that was found for an earlier one.
if(DEFINED CLSOA_LLVM_VERSION AND NOT CLSOA_LLVM_VERSION STREQUAL llvm)
  unset(CLSOA_LLVM_LIBRARY CACHE)
  unset(CLSOA_LLVM_INCLUDE_DIR CACHE)
endif()
set(CLSOA_LLVM_VERSION "${llvm}" CACHE INTERNAL "")

function(clsoa_is_oclgrinds_llvm result folder)
  set(settings "${folder}/llvm/Config/llvm-config.h")
  if(EXISTS "${settings}")
    file(STRINGS "${settings}" version REGEX "define LLVM_VERSION_MAJOR ${llvm}$")
  endif()
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(llvm_homes /usr/lib/llvm-${llvm} /usr/lib/llvm${llvm} /usr/lib64/llvm${llvm} /usr/lib/llvm/${llvm})
find_library(CLSOA_LLVM_LIBRARY "${llvm_file}" PATHS ${llvm_homes} PATH_SUFFIXES lib lib64)
find_path(CLSOA_LLVM_INCLUDE_DIR llvm/IR/Instruction.h HINTS ${llvm_homes} PATH_SUFFIXES include
          VALIDATOR clsoa_is_oclgrinds_llvm)
if(NOT CLSOA_LLVM_LIBRARY OR NOT CLSOA_LLVM_INCLUDE_DIR)
  set(oclgrind_missing "Oclgrind's LLVM ${llvm} was not found (Debian and Ubuntu: llvm-${llvm}-dev)")
endif()
