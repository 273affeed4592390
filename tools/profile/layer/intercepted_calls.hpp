#pragma once

// The calls that the layer replaces, each with its number of parameters.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#define CLSOA_INTERCEPTED_CALLS(CALL)         \
  CALL(clBuildProgram, 6)                     \
  CALL(clCloneKernel, 2)                      \
  CALL(clCreateBuffer, 5)                     \
  CALL(clCreateBufferWithProperties, 6)       \
  CALL(clCreateCommandQueue, 4)               \
  CALL(clCreateCommandQueueWithProperties, 4) \
  CALL(clCreateFromGLBuffer, 4)               \
  CALL(clCreateFromGLRenderbuffer, 4)         \
  CALL(clCreateFromGLTexture, 6)              \
  CALL(clCreateFromGLTexture2D, 6)            \
  CALL(clCreateImage, 6)                      \
  CALL(clCreateImage2D, 8)                    \
  CALL(clCreateImage3D, 10)                   \
  CALL(clCreateImageWithProperties, 7)        \
  CALL(clCreateKernel, 3)                     \
  CALL(clCreateKernelsInProgram, 4)           \
  CALL(clCreatePipe, 6)                       \
  CALL(clCreateSampler, 5)                    \
  CALL(clCreateSamplerWithProperties, 3)      \
  CALL(clCreateSubBuffer, 5)                  \
  CALL(clEnqueueCopyBuffer, 9)                \
  CALL(clEnqueueCopyBufferRect, 13)           \
  CALL(clEnqueueFillBuffer, 9)                \
  CALL(clEnqueueMapBuffer, 10)                \
  CALL(clEnqueueNDRangeKernel, 9)             \
  CALL(clEnqueueReadBuffer, 9)                \
  CALL(clEnqueueReadBufferRect, 14)           \
  CALL(clEnqueueReadImage, 11)                \
  CALL(clEnqueueTask, 5)                      \
  CALL(clEnqueueWriteBuffer, 9)               \
  CALL(clEnqueueWriteBufferRect, 14)          \
  CALL(clEnqueueWriteImage, 11)               \
  CALL(clFinish, 1)                           \
  CALL(clGetCommandQueueInfo, 5)              \
  CALL(clGetEventProfilingInfo, 5)            \
  CALL(clLinkProgram, 9)                      \
  CALL(clSetKernelArg, 4)                     \
  CALL(clSetKernelArgSVMPointer, 3)           \
  CALL(clWaitForEvents, 2)
