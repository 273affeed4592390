#pragma once

// The OpenCL C API, at the version the program chose, or else 1.2.

#ifndef CL_TARGET_OPENCL_VERSION
#ifdef CL_HPP_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#else
#define CL_TARGET_OPENCL_VERSION 120
#endif
#endif

#include <CL/cl.h>
