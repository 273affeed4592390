#pragma once

// CLHPP, for the inline shims only: its functions change with the CL_HPP_* macros, so the compiled
// library must never include it.

#include <clsoa/detail/cl.hpp>

// The old header has the same include guard as its successor, which would then be skipped. Naming a
// file is the one way to stop the compiler before the errors that follow from that.
#if defined(CL_HPP_) && !defined(CL_HPP_TARGET_OPENCL_VERSION)
#include "clsoa: CL/cl.hpp is too old; include CL/opencl.hpp in its place"
#endif

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#endif
// CLHPP's own minimum is 2.0, which it refuses with a lower target.
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION) && CL_HPP_TARGET_OPENCL_VERSION < 200
#define CL_HPP_MINIMUM_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#endif

#include <CL/opencl.hpp>

#include <concepts>

namespace clsoa::detail {

/// A raw handle, or a wrapper that gives one by `get()`, as CLHPP's and Boost.Compute's do.
template <class T, class Handle>
concept handle_to = std::same_as<T, Handle> || requires(const T& wrapper) {
  { +wrapper.get() } -> std::same_as<Handle>;
};

template <class Handle, handle_to<Handle> T>
Handle raw(const T& object) {
  if constexpr (std::same_as<T, Handle>) {
    return object;
  } else {
    return object.get();
  }
}

}  // namespace clsoa::detail
