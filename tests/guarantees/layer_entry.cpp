#include "guarantees/layer_entry.hpp"

#include <algorithm>
#include <cstring>

cl_icd_dispatch layer::driver;

cl_int clGetLayerInfo(cl_layer_info what, std::size_t size, void* value, std::size_t* needed) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (what != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof(version))) {
    return CL_INVALID_VALUE;
  }
  if (value != nullptr) std::memcpy(value, &version, sizeof(version));
  if (needed != nullptr) *needed = sizeof(version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  static cl_icd_dispatch table;
  *own_entries = std::min<cl_uint>(entries, sizeof(table) / sizeof(void*));
  std::memcpy(&layer::driver, target, *own_entries * sizeof(void*));
  table = layer::driver;
  layer::install(table);
  *own = &table;
  return CL_SUCCESS;
}
