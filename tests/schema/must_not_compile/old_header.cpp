// expect: include CL/opencl.hpp in its place

// The old header leaves its include guard, and none of its successor's version macros.
#define CL_HPP_

#include <clsoa/clsoa.hpp>

int main() {}
