#pragma once

#include <clsoa/detail/cl.hpp>
#include <clsoa/detail/handle.hpp>
#include <clsoa/error.hpp>

#include <exception>
#include <string>
#include <string_view>

namespace clsoa::detail {

std::string status_name(cl_int status);

[[noreturn]] void throw_status(cl_int status, std::string_view doing);

/// The status that stands for an exception where only a status will do. It is never CL_SUCCESS.
cl_int status_of(const std::exception_ptr& cause) noexcept;

/// `doing` reads as in "reading a buffer failed with ...".
inline void check(cl_int status, std::string_view doing) {
  if (status != CL_SUCCESS) throw_status(status, doing);
}

/// Tries twice. For calls without which a thread would hang, or memory be freed while in use.
template <class Call, class... Args>
cl_int retry_once(Call function, Args... args) noexcept {
  return function(args...) == CL_SUCCESS ? CL_SUCCESS : function(args...);
}

/// Calls a clCreate function, supplying its status argument.
template <class Create, class... Args>
auto create(std::string_view doing, Create function, Args... args) {
  cl_int status = CL_SUCCESS;
  handle result(function(args..., &status));
  check(status, doing);
  return result;
}

/// Calls a clGet...Info function for a value of fixed size, or a string.
template <class T, class Query, class... Keys>
T query(Query function, Keys... keys) {
  constexpr std::string_view doing = "querying the driver";
  T result{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(keys..., 0, nullptr, &size), doing);
    result.resize(size + 1);
    check(function(keys..., result.size(), result.data(), nullptr), doing);
    result.resize(result.find('\0'));
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
    check(function(keys..., sizeof(T), &result, nullptr), doing);
  }
  return result;
}

/// Runs `work`, putting `context()` in front of the message of any clsoa::error.
template <class Context, class Work>
decltype(auto) in_context(Context context, Work work) {
  try {
    return work();
  } catch (const error& failure) {
    const std::string_view message = failure.what();
    throw error(context() + std::string(message.substr(message.find(':'))), failure.status());
  }
}

}  // namespace clsoa::detail
