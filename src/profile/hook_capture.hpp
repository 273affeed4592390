#pragma once

#include "profile/api_capture.hpp"
#include "profile/optional_output.hpp"
#include "runtime/trace.hpp"

#include <functional>
#include <map>
#include <string>

namespace clsoa::detail {

/// Tells a capture what the trace hook shows. If clsoa-profile's loader layer is there, the capture
/// is the layer's, which needs only notes. Otherwise it is in this process, and sees only what
/// clsoa itself launches. One thread at a time.
class hook_capture {
 public:
  /// An empty path turns it off. Throws clsoa::error if the file cannot be made.
  explicit hook_capture(const std::string& path);

  void built(cl_program program, const std::string& source, const std::string& options);
  void translated(const traced_translation& what);
  event launch(const traced_launch& what, const std::function<event()>& enqueue);
  void handed_over(cl_kernel kernel, std::string_view name,
                   std::span<const traced_parameter> parameters);
  void finish() { own_.finish(); }

 private:
  void send(cl_kernel kernel, const kernel_note& note);
  void describe(cl_kernel kernel, std::span<const traced_parameter> parameters);

  bool is_on_;
  bool has_layer_;
  optional_output<api_capture> own_;
  std::map<const device_layout*, std::string> records_;  ///< Notes point into these.
};

}  // namespace clsoa::detail
