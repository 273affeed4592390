#pragma once

#include "runtime/runtime.hpp"

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>

namespace clsoa::detail {

struct compilation {
  handle<cl_program> program;
  cl_int status = CL_SUCCESS;
  std::string log;

  /// The program, if it was built. Otherwise this throws clsoa::error, which calls the source
  /// `what`, and ends with what `explain` makes of the log.
  handle<cl_program> take(std::string_view what,
                          const std::function<std::string(const std::string&)>& explain);
};

enum class language : bool { version_1_2, drivers_default };

/// `options`, after those that every build of the library's has. `version` counts only if `options`
/// choose none.
std::string with_usual_options(const capabilities& caps, std::string_view options,
                               language version = language::version_1_2);

/// Every program is built here: the user's, the library's own, and probes. A failed build is not an
/// exception.
compilation compile(const runtime& owner, const std::string& source, const std::string& options);

/// The bytes of one kernel argument.
struct argument_bytes {
  template <class T>
  argument_bytes(const T& value)
      : data(&value),
        size(sizeof(T)),  // NOLINT(bugprone-sizeof-expression)
        is_buffer(std::is_same_v<T, cl_mem>) {}
  const void* data;
  std::size_t size;
  bool is_buffer;
};

/// One of the library's own kernels.
class library_kernel {
 public:
  library_kernel(const runtime& owner, cl_program program, const std::string& name);

  [[nodiscard]] std::size_t max_group_size() const noexcept { return max_group_size_; }

  /// Safe to call from several threads.
  event run(const command_stream& stream, std::size_t groups, std::size_t group_size,
            std::span<const argument_bytes> arguments);

 private:
  std::string name_;
  handle<cl_kernel> kernel_;
  std::size_t max_group_size_;
  std::mutex mutex_;
};

/// The text of one of the library's programs, and how to report that it does not build.
struct program_source {
  std::string text;
  std::string what = "an internal kernel";
  std::function<std::string(const std::string&)> explain = [](const std::string& log) {
    return '\n' + log;
  };
};

/// The library's own programs, each built at first use.
class kernel_cache final : public service {
 public:
  explicit kernel_cache(runtime& owner) : owner_(owner) {}

  /// `source` is called only if `key` is new.
  library_kernel& get(const std::string& key, const std::string& name,
                      const std::function<program_source()>& source);

 private:
  struct entry {
    handle<cl_program> program;
    std::map<std::string, library_kernel> kernels;
  };

  runtime& owner_;
  std::mutex mutex_;
  std::map<std::string, entry> programs_;
};

}  // namespace clsoa::detail
