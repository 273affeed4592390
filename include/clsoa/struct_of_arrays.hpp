#pragma once

#include <clsoa/detail/array_core.hpp>
#include <clsoa/detail/container_interface.hpp>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <vector>

namespace clsoa {
namespace detail {

/// A span that cannot be made from a temporary container, which would be gone before the transfer.
template <class T>
struct lasting_span : std::span<T> {
  template <class Range>
    requires std::is_convertible_v<Range, std::span<T>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): copying through it does no harm
  lasting_span(Range&& records) : std::span<T>(records) {
    static_assert(std::is_lvalue_reference_v<Range> ||
                      std::ranges::enable_borrowed_range<std::remove_cvref_t<Range>>,
                  "clsoa: this temporary would be destroyed before the asynchronous transfer ends; "
                  "keep it in a variable");
  }
};

}  // namespace detail

/// Records on a device, as structs or as a buffer for each field. There is no host copy: every
/// transfer is explicit. Copying the container copies its buffers, on the device.
template <class T>
class struct_of_arrays : public detail::container_interface<T, detail::array_core> {
  using base = detail::container_interface<T, detail::array_core>;
  using base::core_;
  friend struct detail::access;

 public:
  using typename base::size_type;

  /// Some members, as `{&Light::pos, &Light::color}`. None means whole records.
  using field_list = std::initializer_list<field_ref<T>>;

  /// A buffer of the program's, to serve as the column of a field.
  class column {
   public:
    /// As `{&Light::intensity, buffer}`. The buffer must be laid out as that column is.
    template <detail::handle_to<cl_mem> Native>
    column(field_ref<T> field, const Native& buffer)
        : core_{detail::access::core(field), detail::raw<cl_mem>(buffer)} {}

   private:
    friend struct detail::access;
    detail::adopted_column core_;
  };

  /// No records, or `count` copies of `value`, on `on` or else the default queue.
  struct_of_arrays() : struct_of_arrays(default_queue()) {}
  explicit struct_of_arrays(const queue& on) noexcept : base(detail::access::core(on)) {}
  explicit struct_of_arrays(size_type count, const T& value = T())
      : struct_of_arrays(default_queue(), count, value) {}
  struct_of_arrays(const queue& on, size_type count, const T& value = T()) : struct_of_arrays(on) {
    resize(count, value);
  }

  /// `count` records whose columns are these buffers, retained and not copied. Any other columns
  /// are allocated and value-initialised. Throws clsoa::error if a buffer is too small.
  [[nodiscard]] static struct_of_arrays adopt(const queue& on, size_type count,
                                              std::initializer_list<column> columns) {
    struct_of_arrays result(on);
    const T value = T();
    result.core_.adopt(count, cores(columns), &value);
    return result;
  }

  /// How many records fit in the present buffers, which is also their `pitch()`.
  [[nodiscard]] size_type capacity() const noexcept { return core_.capacity(); }

  /// As for `std::vector`. Past the capacity they move the records into new buffers, or throw
  /// clsoa::error and change nothing.
  void reserve(size_type count) { core_.reserve(count); }
  void resize(size_type count, const T& value = T()) { core_.resize(count, &value); }
  /// Removes every record, and keeps the buffers.
  void clear() noexcept { core_.clear(); }

  /// Sets every record to `value`, on the device.
  void fill(const T& value) { core_.fill(&value); }

  /// Copies `records`, or some of their fields, into the columns, starting at record `first`.
  /// Returns once `records` may be reused.
  /// Throws clsoa::error if they do not fit; the columns are then unchanged.
  void upload(std::span<const T> records, size_type first = 0, field_list fields = {}) {
    core_.upload(span_of(records, first, cores(fields)));
  }
  void upload(std::span<const T> records, field_list fields) { upload(records, 0, fields); }

  /// Sets one scalar or vector field of the records from `first` on, from an array of its own.
  template <class Member, class Owner>
  void upload(Member Owner::*member, std::span<const std::type_identity_t<Member>> values,
              size_type first = 0) {
    core_.upload_field(base::locate_path(member), std::as_bytes(values).data(),
                       {first, values.size()});
  }
  template <class Outer, class Inner>
  void upload(detail::nested_path<Outer, Inner> member,
              std::span<const detail::path_end_t<T, Outer, Inner>> values, size_type first = 0) {
    core_.upload_field(base::locate_path(member), std::as_bytes(values).data(),
                       {first, values.size()});
  }

  /// Fills `records`, or only some of their fields, from the columns, starting at record `first`.
  /// Throws clsoa::error if there are not that many.
  void download(std::span<T> records, size_type first = 0, field_list fields = {}) const {
    core_.download(span_of(records, first, cores(fields)));
  }
  void download(std::span<T> records, field_list fields) const { download(records, 0, fields); }
  using base::download;

  /// `upload` and `download` that return at once. `records` must be left alone until the event
  /// completes. Each is ordered with every other use of this container, and may overlap the rest.
  /// If one fails, its event's execution status is negative, though NVIDIA's `wait` does not say
  /// so, and the container's next call throws the cause.
  cl::Event upload_async(detail::lasting_span<const T> records, size_type first = 0,
                         field_list fields = {}) {
    return cl::Event(core_.upload_async(span_of(records, first, cores(fields))).release(), false);
  }
  cl::Event download_async(detail::lasting_span<T> records, size_type first = 0,
                           field_list fields = {}) const {
    return cl::Event(core_.download_async(span_of(records, first, cores(fields))).release(), false);
  }

  /// Exchanges records and queues, without copying.
  void swap(struct_of_arrays& other) noexcept { core_.swap(other.core_); }
  friend void swap(struct_of_arrays& a, struct_of_arrays& b) noexcept { a.swap(b); }

 private:
  template <class Face>
  static auto cores(std::initializer_list<Face> faces) {
    std::vector<std::remove_cvref_t<decltype(detail::access::core(*faces.begin()))>> result;
    result.reserve(faces.size());
    for (const Face& each : faces) result.push_back(detail::access::core(each));
    return result;
  }

  static detail::record_span span_of(std::span<const T> records, size_type first,
                                     std::span<const detail::byte_range> members) noexcept {
    return {
        const_cast<std::byte*>(std::as_bytes(records).data()), {first, records.size()}, members};
  }
};

template <class T>
inline constexpr bool detail::is_container<struct_of_arrays<T>> = true;

}  // namespace clsoa
