// Included by both the host and the kernels. They need not lay the struct out alike.

#ifndef SPHERE_H
#define SPHERE_H

#ifdef __OPENCL_VERSION__
typedef float3 vec3;
#else
#include <clsoa/vec.hpp>
typedef clsoa::float3 vec3;
#endif

typedef struct {
  float radius;
  vec3 centre, albedo, emission;
  bool mirror;
} Sphere;

#endif
