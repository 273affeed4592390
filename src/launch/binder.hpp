#pragma once

#include "launch/checked_launch.hpp"
#include "launch/signature.hpp"
#include "runtime/runtime.hpp"
#include "runtime/trace.hpp"
#include "storage/device_access.hpp"
#include "storage/foreign_buffer.hpp"

#include <clsoa/detail/argument.hpp>
#include <clsoa/detail/container.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clsoa::detail {

/// Checks one call's arguments and sets them on a kernel: `add` each, `apply`, enqueue, `commit`,
/// and in any case `reset`. Once it has served a call, it does not allocate for the next.
class binder {
 public:
  binder(cl_kernel kernel, std::string kernel_name)
      : kernel_(kernel), name_(std::move(kernel_name)) {}

  /// `kernel "dim"`, to begin a message.
  [[nodiscard]] std::string label() const;
  /// `kernel "dim", argument 1 ("lights")`.
  [[nodiscard]] std::string label(const argument_slot& target, std::size_t position) const;

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// Each parameter as last set. Empty unless a tracer is active.
  [[nodiscard]] std::span<const traced_parameter> traced() const noexcept { return traced_; }

  void reset() noexcept;

  /// Sets the argument at once, unless it holds a container. Returns how many parameters it fills.
  /// A slot of unknown kind takes whatever it is given. It must outlive `apply`.
  cl_uint add(const argument_slot& target, const argument& given);

  /// The queue of the first container that has one, or null.
  [[nodiscard]] runtime_ptr known_owner() const;
  /// False if the program has set some of the arguments itself.
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }
  [[nodiscard]] bool has_containers() const noexcept;
  [[nodiscard]] std::size_t local_bytes() const noexcept { return local_bytes_; }

  /// Brings the containers' columns up to date on the device, and sets them.
  void apply(const runtime_ptr& on);
  /// All that the kernel may write. Call it after `apply`.
  [[nodiscard]] launch_outputs outputs() const;
  void commit(const event& launch);
  /// In place of `commit`, for a kernel that the program will enqueue itself, at any time.
  void hand_over();

 private:
  struct origin {
    const argument_slot* target = nullptr;
    std::size_t position = 0;
    const block_handle* member = nullptr;
  };

  /// All that one launch does with a container, however many arguments name it.
  struct bound_container {
    origin from;  ///< The first such argument.
    const container* source;
    const device_layout* layout;
    column_uses uses{};
    const schema* declared = nullptr;       ///< The kernel's struct, if column 0 holds those.
    std::optional<device_access> access{};  ///< `apply` opens it, unless `source` is null.

    [[nodiscard]] std::size_t size() const noexcept { return access ? source->size() : 0; }
  };

  /// A parameter that `apply` sets.
  struct container_parameter {
    enum class role : std::uint8_t { size, pitch, column, structs } is;
    cl_uint index;
    std::size_t container;
    origin from;
    column_use use{};

    [[nodiscard]] bool is_buffer() const noexcept { return is >= role::column; }
  };

  struct bound_buffer {
    cl_mem buffer;
    origin from;
    bool writes;
    bool exclusive;  ///< It is a column, or declared restrict.
    bool is_column = false;
    buffer_part place{buffer};
  };

  [[nodiscard]] static std::string label(const origin& from);
  void set(cl_uint index, std::size_t size, const void* value);
  void set_buffer(cl_uint index, const bound_buffer& each);

  void add_value(const argument_slot& target, const argument& given);
  void add_memory(const origin& from, const argument& given);
  cl_uint add_container(const origin& from, const argument& given);
  cl_uint add_block(const origin& from, const argument& given);
  void add_local(const argument_slot& target, const argument& given);
  void add_struct(const argument_slot& target, const argument& given);
  void add_records(const origin& from, const argument& given);
  void add_translated(const origin& from, const argument& given, const translated_records& records);
  cl_uint add_view(const origin& from, cl_uint first, const container* source, const schema& view,
                   std::span<const std::size_t> columns, access_mode mode);
  void add_column(const origin& from, cl_uint first, const container* source, const schema& type,
                  column_use use);
  /// Returns the container's index in `bound_`.
  std::size_t add_uses(const origin& from, const container* source, const device_layout& layout,
                       const column_uses& uses);
  void set_parameter(const container_parameter& each);
  void refuse_aliases();
  void refuse_large_constants(const capabilities& caps) const;

  cl_kernel kernel_;
  std::string name_;
  std::size_t position_ = 0;
  std::size_t local_bytes_ = 0;
  bool is_complete_ = true;
  std::vector<bound_container> bound_;
  std::vector<container_parameter> parameters_;
  std::vector<bound_buffer> buffers_;
  std::vector<std::byte> block_bytes_;
  std::vector<traced_parameter> traced_;
};

}  // namespace clsoa::detail
