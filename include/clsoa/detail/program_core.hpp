#pragma once

#include <clsoa/detail/argument.hpp>
#include <clsoa/detail/handle.hpp>
#include <clsoa/detail/prelude.hpp>
#include <clsoa/detail/queue_core.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clsoa::detail {

class program_state;
class kernel_state;

/// Up to three sizes; none means that the choice is left open.
struct work_size {
  cl_uint dimensions = 0;
  std::array<std::size_t, 3> sizes{1, 1, 1};
};

struct launch_grid {
  work_size global;
  work_size local;
  bool rounds_up = false;
  work_size offset{};
};

[[noreturn]] void refuse_work_size(long long size);

std::shared_ptr<program_state> build_source(runtime_ptr on, std::span<const prelude_type> types,
                                            std::string_view source, std::string_view options);
std::shared_ptr<program_state> build_path(runtime_ptr on, std::span<const prelude_type> types,
                                          const char* path, std::string_view options);
cl_program native_of(const program_state& program) noexcept;
const std::string& source_of(const program_state& program) noexcept;
const std::string& log_of(const program_state& program) noexcept;

std::shared_ptr<kernel_state> find_kernel(std::shared_ptr<program_state> program,
                                          std::string_view name);
std::shared_ptr<kernel_state> adopt_kernel(const runtime_ptr& on, cl_kernel kernel);
[[noreturn]] void refuse_empty_kernel();
cl_kernel native_of(const kernel_state& kernel) noexcept;
handle<cl_event> launch(kernel_state& kernel, const launch_grid& grid,
                        std::span<const argument> arguments);
void store_argument(kernel_state& kernel, std::size_t index, const argument& given);
handle<cl_event> launch_stored(kernel_state& kernel, const launch_grid& grid,
                               std::span<const cl_event> wait_list);
std::string explanation_of(kernel_state& kernel);
std::string latest_source_of(kernel_state& kernel);

cl_uint set_arguments(cl_kernel kernel, cl_uint first, std::span<const argument> arguments);

}  // namespace clsoa::detail
