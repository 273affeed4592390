# Finds Oclgrind's library and headers, and those of the very LLVM that it was built with.
# Sets oclgrind_missing to what it could not find.
find_library(CLSOA_OCLGRIND_LIBRARY oclgrind)
find_path(CLSOA_OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
if(NOT CLSOA_OCLGRIND_LIBRARY OR NOT CLSOA_OCLGRIND_INCLUDE_DIR)
  set(oclgrind_missing "Oclgrind was not found (Debian and Ubuntu: oclgrind, liboclgrind-dev)")
  return()
endif()

execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${CLSOA_OCLGRIND_LIBRARY}" OUTPUT_VARIABLE headers ERROR_QUIET)
if(NOT headers MATCHES "libLLVM-(14)\\.so")
  set(oclgrind_missing "this Oclgrind does not use LLVM 14 as a shared library")
  return()
endif()
set(llvm "${CMAKE_MATCH_1}")

find_library(CLSOA_LLVM_LIBRARY LLVM-${llvm} PATH_SUFFIXES llvm-${llvm}/lib)
find_path(CLSOA_LLVM_INCLUDE_DIR llvm/IR/Instruction.h NO_DEFAULT_PATH
          PATHS /usr/lib/llvm-${llvm}/include /usr/lib64/llvm${llvm}/include)
if(NOT CLSOA_LLVM_LIBRARY OR NOT CLSOA_LLVM_INCLUDE_DIR)
  set(oclgrind_missing "LLVM ${llvm} was not found (Debian and Ubuntu: llvm-${llvm}-dev)")
endif()
