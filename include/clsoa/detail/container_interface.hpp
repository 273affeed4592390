#pragma once

#include <clsoa/binding.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/container.hpp>
#include <clsoa/detail/reflect.hpp>
#include <clsoa/field_ref.hpp>
#include <clsoa/mapped_column.hpp>
#include <clsoa/queue.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace clsoa::detail {

/// The public members that `soa_vector` and `struct_of_arrays` share.
///
/// A `path` is one or more member pointers, outermost first, or none if T is a scalar or vector.
/// For a `soa_vector`, each call that reaches a column counts as binding it: what the host changed
/// is uploaded, and references are invalidated.
template <class T, class Core>
class container_interface {
 public:
  /// As for `std::vector`.
  using value_type = T;
  using size_type = std::size_t;

  /// The number of records, and whether there are none.
  [[nodiscard]] size_type size() const noexcept { return core_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// The container's queue, or the default one if it has none yet.
  [[nodiscard]] queue get_queue() const { return access::make<queue>(core_.owner_or_default()); }

  /// What has crossed the link for this container. Only its queue counts `clsoa::mpi`'s messages.
  [[nodiscard]] transfer_counts transfers() const { return core_.transfers(); }

  /// Asks for a layout for plain kernels, from the next launch on: "declared" for one buffer of the
  /// kernel's structs, "columns" for a buffer per field, or groups such as "pos mass | vel". Throws
  /// clsoa::error if the text names a field that the record lacks. After "kernel:" the names
  /// may be those of the kernel's struct, and the launch checks them. Copies and moves take the
  /// layout along.
  void set_layout(std::string_view text) { core_.set_layout(text); }

  /// The layout that the records have on the device now, as `set_layout` takes it.
  [[nodiscard]] std::string layout() const { return std::string(core_.layout_text()); }

  /// One column as a kernel argument, for a plain `global` pointer. No other column is transferred.
  template <class... Members>
  [[nodiscard]] binding field(Members... path) {
    return bind(false, locate_path(path...), nullptr);
  }
  template <class... Members>
  [[nodiscard]] binding field(Members... path) const {
    return bind(true, locate_path(path...), nullptr);
  }

  /// Some of the fields as a kernel argument, for `SOA_PARAMS(Narrow, v)`. Narrow is a struct of
  /// those members of T, with the same names and types, in any order.
  template <class Narrow>
  [[nodiscard]] binding subset() {
    return bind(false, {}, &columns_for<Narrow>());
  }
  template <class Narrow>
  [[nodiscard]] binding subset() const {
    return bind(true, {}, &columns_for<Narrow>());
  }

  /// The buffer that holds a field; null if there are no records. Growth, assignment from another
  /// container and `shrink_to_fit` may replace it; reordering copies into it. A `soa_vector` that
  /// is not const counts the column as about to be written, so ask again before each use.
  template <class... Members>
  [[nodiscard]] cl::Buffer buffer(Members... path) {
    return cl::Buffer(core_.buffer(locate_path(path...), true).release(), false);
  }
  template <class... Members>
  [[nodiscard]] cl::Buffer buffer(Members... path) const {
    return cl::Buffer(core_.buffer(locate_path(path...), false).release(), false);
  }

  /// The buffer of an array field that is not interleaved holds element k of record i at index
  /// `k * pitch() + i`. The pitch changes only when the buffers do, and is zero without records.
  [[nodiscard]] size_type pitch() const { return core_.pitch(); }

  /// Maps a field's column into the host's memory. `Element` defaults to the member's type, or to
  /// `unsigned char` for `bool`; an unpacked three-lane column needs a four-lane one, such as
  /// `cl_float3`. A const container maps it read-only. Throws clsoa::error if the field is an array
  /// or shares its column.
  template <class Element = void, class... Members>
  [[nodiscard]] auto map(Members... path) {
    return map_as<mapped_t<Element, Members...>>(locate_path(path...));
  }
  template <class Element = void, class... Members>
  [[nodiscard]] auto map(Members... path) const {
    return map_as<const mapped_t<Element, Members...>>(locate_path(path...));
  }

  /// Copies one scalar or vector field of the records from `first` on into an array of its own.
  template <class Member, class Owner>
  void download(Member Owner::*member, std::span<std::type_identity_t<Member>> values,
                size_type first = 0) const {
    core_.download_field(locate_path(member), std::as_writable_bytes(values).data(),
                         {first, values.size()});
  }
  template <class Outer, class Inner>
  void download(nested_path<Outer, Inner> member, std::span<path_end_t<T, Outer, Inner>> values,
                size_type first = 0) const {
    core_.download_field(locate_path(member), std::as_writable_bytes(values).data(),
                         {first, values.size()});
  }

  /// Replaces every record with one from a device buffer of at least `size()` structs, laid out as
  /// on the host. Nothing crosses the link.
  template <handle_to<cl_mem> Native>
  void split_from(const Native& structs) {
    core_.split_from(raw<cl_mem>(structs));
  }

  /// The reverse: writes every record into such a buffer. Neither call waits for the device.
  template <handle_to<cl_mem> Native>
  void join_into(const Native& structs) const {
    core_.join_into(raw<cl_mem>(structs));
  }

 protected:
  explicit container_interface(runtime_ptr on) noexcept : core_(&schema_of<T>, std::move(on)) {}

  template <class... Members>
  static byte_range locate_path(Members... path) noexcept {
    const field_ref<T> named(path...);
    return access::core(named);
  }

  friend struct access;
  Core core_;

 private:
  template <class Element, class... Members>
  using mapped_t =
      std::conditional_t<!std::is_void_v<Element>, Element,
                         std::conditional_t<std::is_same_v<path_end_t<T, Members...>, bool>,
                                            unsigned char, path_end_t<T, Members...>>>;

  [[nodiscard]] binding bind(bool read_only, byte_range member,
                             const column_map* some) const noexcept {
    return access::make<binding>(argument{.kind = argument_kind::container,
                                          .source = &core_,
                                          .member = member,
                                          .subset = some,
                                          .read_only = read_only});
  }

  template <class Narrow>
  static const column_map& columns_for() {
    static const column_map matched = match_columns(schema_of<T>(), schema_of<Narrow>());
    return matched;
  }

  template <class Element>
  [[nodiscard]] mapped_column<Element> map_as(byte_range member) const {
    static_assert(value_like<std::remove_const_t<Element>>,
                  "clsoa: only a scalar or vector field can be mapped");
    return access::make<mapped_column<Element>>(
        core_.map(member, value_type_of<std::remove_const_t<Element>>(), sizeof(Element),
                  !std::is_const_v<Element>));
  }
};

}  // namespace clsoa::detail
