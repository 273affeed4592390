#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "support/skip.hpp"
#include "transfer/tuning.hpp"

#include <clsoa/clsoa.hpp>

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

struct Light {
  clsoa::float3 pos, color;
  float intensity;
  friend bool operator==(const Light&, const Light&) = default;
};

/// Each field of each record is different, and exact in a float.
Light light_number(std::size_t index);
std::vector<Light> numbered_lights(std::size_t count, std::size_t first = 0);

/// Kernels over Lights, built once on the default queue:
/// `dim(lights, factor)`, `brightness(const lights, out)` and `scale(column, factor)`.
extern const char* const light_source;
clsoa::kernel light_kernel(std::string_view name);

bool on_simulator();

/// A size for a test, which the environment may raise for a longer run by hand.
inline std::size_t test_size(const char* variable, std::size_t usual) {
  const char* given = std::getenv(variable);
  return given != nullptr ? std::strtoull(given, nullptr, 10) : usual;
}

/// These ask through can_test, so a false answer is reported.
bool has_doubles();
bool has_out_of_order_queues();

/// A new queue on the default queue's device, in a context of its own that is never released.
cl::CommandQueue fresh_native_queue(cl_command_queue_properties properties = 0);

template <class T>
std::vector<T> records_of(const clsoa::struct_of_arrays<T>& columns) {
  std::vector<T> result(columns.size());
  columns.download(result);
  return result;
}

template <class T>
std::vector<T> records_of(const clsoa::soa_vector<T>& records) {
  return {records.begin(), records.end()};
}

/// Compares without Catch printing every record.
template <class Container, class T>
bool holds(const Container& actual, const std::vector<T>& expected) {
  return records_of(actual) == expected;
}

/// Checks that `action` throws a clsoa::error whose message contains every one of `parts`.
void check_error(const std::function<void()>& action, const std::vector<std::string>& parts);

/// While it lives, a few thousand records span many slots and windows, and reach every transfer
/// path.
class tiny_transfers {
 public:
  tiny_transfers() { clsoa::detail::tuning = {4096, 16384, 2048, 1024, 16}; }
  ~tiny_transfers() { clsoa::detail::tuning = {}; }
};

/// A folder with a space in its name, removed at the end of the scope.
class scratch_folder {
 public:
  scratch_folder();
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view bytes);

 private:
  std::filesystem::path path_;
};
