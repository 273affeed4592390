#pragma once

#include "algorithm/scratch.hpp"
#include "algorithm/tuning.hpp"
#include "codegen/syntax.hpp"
#include "runtime/compiler.hpp"
#include "schema/text.hpp"
#include "storage/device_access.hpp"

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail::algorithm {

/// A kernel's arguments. Every integer is passed as a ulong.
class argument_pack {
 public:
  template <class... Values>
  explicit argument_pack(const Values&... values) {
    slots_.reserve(64);  // Few kernels have more, and growing takes as long as a launch.
    add_all(values...);
  }

  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }

  void add(std::size_t value);
  void add(cl_mem buffer);
  void add(const scratch& buffer) { add(buffer.get()); }
  /// These bytes are not copied.
  void add_bytes(std::span<const std::byte> value);

  [[nodiscard]] std::vector<argument_bytes> bytes() const;

 private:
  struct slot {
    cl_ulong number = 0;
    cl_mem buffer = nullptr;
    bool is_buffer = false;
    std::span<const std::byte> other{};
  };
  std::vector<slot> slots_;
};

/// A kernel, and the work-group size that it was built for.
struct group_kernel {
  library_kernel* kernel = nullptr;
  std::size_t group_size = 0;
};

/// The text of one of the library's programs, which follows kernels/work_group.cl.
struct program_text {
  std::string_view name;  ///< With `definitions`, this tells programs apart.
  std::string definitions;
  std::array<std::string_view, 5> parts;
  std::size_t local_bytes_per_item = 1;
  /// The user's own text, if `definitions` holds some after `first_users_line`. Errors then quote
  /// it.
  std::string_view users_text{};
};

/// How records are dealt to work-groups.
struct chunking {
  std::size_t size = 0;
  std::size_t count = 0;
};

/// What one call of an algorithm works with: a queue, its kernels and its scratch memory.
class algorithm_context {
 public:
  /// On the queue of the first of these that has one, or else the default queue.
  explicit algorithm_context(std::initializer_list<const container*> containers);

  [[nodiscard]] const runtime_ptr& on() const noexcept { return on_; }
  [[nodiscard]] device_path path() const noexcept { return path_; }

  [[nodiscard]] scratch borrow(std::size_t bytes) const { return pool_.borrow(bytes); }
  /// For a few results that one kernel writes, and only `read` reads.
  [[nodiscard]] scratch borrow_for_host(std::size_t bytes) const;

  /// Opens every column of the container for reading, in the layout that it has.
  [[nodiscard]] device_access read_all(const container& records) const {
    return {records, on_, records.present_layout(), access_mode::read};
  }

  /// Short chunks, for kernels that treat each record by itself.
  [[nodiscard]] chunking fine_chunks(std::size_t records) const;
  /// Just enough chunks to fill the device, for kernels that leave a result for each.
  /// No work-item gets many more than `most_per_item` records.
  [[nodiscard]] chunking coarse_chunks(std::size_t records,
                                       std::size_t most_per_item = usual_most_per_item) const {
    return even_chunks(records, 8, 16, most_per_item);
  }
  /// As `coarse_chunks`, but a GPU gets about `per_compute_unit` chunks for each of those, and each
  /// of its work-items a multiple of `step` records.
  [[nodiscard]] chunking even_chunks(std::size_t records, std::size_t per_compute_unit,
                                     std::size_t step, std::size_t most_per_item) const;

  [[nodiscard]] group_kernel kernel(const std::string& name, const program_text& text) const;
  /// For a text that is slow to make. `describe` is called only if `key` is new.
  [[nodiscard]] group_kernel kernel(const std::string& name, std::string_view key,
                                    std::size_t local_bytes_per_item,
                                    const std::function<program_text()>& describe) const;
  /// Calls `build(group size)` with ever smaller sizes, until the kernel can run with one.
  group_kernel fit(std::size_t local_bytes_per_item,
                   const std::function<library_kernel&(std::size_t)>& build) const;

  void run(group_kernel kernel, std::size_t groups, const argument_pack& arguments) const;
  template <class... Values>
  void run(group_kernel kernel, std::size_t groups, const Values&... values) const {
    run(kernel, groups, argument_pack(values...));
  }

  /// Waits for the device, and returns the first `count` elements of the buffer.
  template <class T>
  [[nodiscard]] std::vector<T> read(const scratch& buffer, std::size_t count) const {
    std::vector<T> result(count);
    read_bytes(buffer, std::as_writable_bytes(std::span(result)));
    return result;
  }

 private:
  void read_bytes(const scratch& buffer, std::span<std::byte> to) const;

  runtime_ptr on_;
  scratch_pool& pool_;
  device_path path_;
  std::size_t known_failures_;  ///< Those from before this call.
};

/// The directive that goes before a user's text.
std::string first_users_line();

/// The start of each program: the definitions, then kernels/work_group.cl.
std::string group_source(std::size_t group_size, std::string_view definitions);

/// Runs `work`, and puts "sort of 5 records of Light" in front of any error's message.
template <class Work>
decltype(auto) as_algorithm(std::string_view name, const container& records, Work work) {
  return in_context(
      [&] {
        return concat(name, " of ", records.size(), " records of ", records.type().display_name());
      },
      work);
}

}  // namespace clsoa::detail::algorithm
