include(CMakeFindDependencyMacro)
find_dependency(OpenCL 1.2)
find_dependency(Boost 1.74 CONFIG)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/clsoa-targets.cmake")
