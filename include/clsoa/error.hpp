#pragma once

#include <clsoa/detail/cl.hpp>

#include <stdexcept>
#include <string>

namespace clsoa {

/// What every failure throws. The message names the kernel, argument, record or field at fault.
class error : public std::runtime_error {
 public:
  /// Prefixes `message` with "clsoa: ".
  explicit error(const std::string& message, cl_int status = CL_SUCCESS)
      : std::runtime_error("clsoa: " + message), status_(status) {}

  /// The status of the OpenCL call that failed, or CL_SUCCESS if clsoa itself refused.
  [[nodiscard]] cl_int status() const noexcept { return status_; }

 private:
  cl_int status_;
};

}  // namespace clsoa
