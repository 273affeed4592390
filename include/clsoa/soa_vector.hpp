#pragma once

#include <clsoa/detail/container_interface.hpp>
#include <clsoa/detail/vector_core.hpp>

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <new>
#include <span>
#include <utility>

namespace clsoa {

/// A `std::vector<T>` whose records kernels can take, as structs or as a buffer for each field.
///
/// A call that returns a reference, pointer or iterator first reads back what kernels have written,
/// and a non-const one marks every record as changed. Comparisons read back too. Of the rest, only
/// `get`, `download` and `map` fetch anything, and only what they name.
///
/// Binding the vector to a kernel invalidates references, pointers and iterators; after a read-only
/// binding they may still read.
template <class T>
class soa_vector : public detail::container_interface<T, detail::vector_core> {
  using base = detail::container_interface<T, detail::vector_core>;
  using base::core_;
  friend struct detail::access;

 public:
  /// As for `std::vector`.
  using typename base::size_type;
  using difference_type = std::ptrdiff_t;
  using allocator_type = std::allocator<T>;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = T*;
  using const_iterator = const T*;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using base::size;

  /// No records, `count` copies of `value` or of `T()`, or a copy of some records.
  /// Without a queue, the vector needs no device until its records are first bound. It then takes
  /// the queue of that launch or algorithm, or else the default one.
  soa_vector() noexcept : base(nullptr) {}
  explicit soa_vector(size_type count) : soa_vector() { resize(count); }
  soa_vector(size_type count, const T& value) : soa_vector() { resize(count, value); }
  template <std::input_iterator Iterator>
  soa_vector(Iterator first, Iterator last) : soa_vector() {
    assign(first, last);
  }
  soa_vector(std::initializer_list<T> records) : soa_vector() { assign(records); }

  /// For generic code. The allocator is ignored, since the records need memory that can be pinned.
  explicit soa_vector(const std::convertible_to<allocator_type> auto& /*allocator*/) noexcept
      : soa_vector() {}
  soa_vector(size_type count, const std::convertible_to<allocator_type> auto& /*allocator*/)
      : soa_vector(count) {}
  soa_vector(size_type count, const T& value, const allocator_type& /*allocator*/)
      : soa_vector(count, value) {}
  template <std::input_iterator Iterator>
  soa_vector(Iterator first, Iterator last, const allocator_type& /*allocator*/)
      : soa_vector(first, last) {}
  soa_vector(std::initializer_list<T> records, const allocator_type& /*allocator*/)
      : soa_vector(records) {}
  template <std::convertible_to<allocator_type> Allocator = allocator_type>
  soa_vector(soa_vector other, const Allocator& /*allocator*/) : soa_vector(std::move(other)) {}

  /// As the constructors without a queue, but the columns will be on `on`.
  explicit soa_vector(const queue& on) noexcept : base(detail::access::core(on)) {}
  soa_vector(const queue& on, size_type count) : soa_vector(on) { resize(count); }
  soa_vector(const queue& on, size_type count, const T& value) : soa_vector(on) {
    resize(count, value);
  }
  template <std::input_iterator Iterator>
  soa_vector(const queue& on, Iterator first, Iterator last) : soa_vector(on) {
    assign(first, last);
  }
  soa_vector(const queue& on, std::initializer_list<T> records) : soa_vector(on) {
    assign(records);
  }

  /// Replaces every record, without reading any back.
  soa_vector& operator=(std::initializer_list<T> records) {
    assign(records);
    return *this;
  }
  void assign(size_type count, const T& value) { core_.assign_fill(count, std::addressof(value)); }
  void assign(std::initializer_list<T> records) { core_.assign(records.begin(), records.size()); }
  template <std::input_iterator Iterator>
  void assign(Iterator first, Iterator last) {
    with_contiguous(first, last,
                    [&](const T* records, size_type count) { core_.assign(records, count); });
  }

  /// For generic code; it is not what allocates the records.
  [[nodiscard]] allocator_type get_allocator() const noexcept { return {}; }

  /// Every record, for reading: nothing will be uploaded on this account.
  [[nodiscard]] std::span<const T> read() const {
    core_.recheck();
    return {data(), size()};
  }
  /// Every record, for reading and writing.
  [[nodiscard]] std::span<T> write() {
    core_.recheck();
    return {data(), size()};
  }

  /// Only these records are read back, and by `write` marked as changed; the span must not be used
  /// to reach others. Throws std::out_of_range if there are not that many.
  [[nodiscard]] std::span<const T> read(size_type first, size_type count) const {
    return {reinterpret_cast<const T*>(core_.read({first, count})), count};
  }
  [[nodiscard]] std::span<T> write(size_type first, size_type count) {
    return {reinterpret_cast<T*>(core_.write({first, count})), count};
  }

  /// One record, without moving the rest. Throws std::out_of_range if there is none such.
  [[nodiscard]] T get(size_type index) const {
    alignas(T) std::byte record[sizeof(T)];
    core_.get(index, record);
    return *std::launder(reinterpret_cast<T*>(record));
  }
  void set(size_type index, const T& value) { core_.set(index, std::addressof(value)); }

  /// As for `std::vector`, after reading back what kernels have written.
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(core_.writable()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(core_.readable()); }
  T& operator[](size_type index) { return reinterpret_cast<T*>(core_.writable(index))[index]; }
  const T& operator[](size_type index) const { return data()[index]; }
  T& at(size_type index) { return (*this)[checked(index)]; }
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  const T& at(size_type index) const { return (*this)[checked(index)]; }
  [[nodiscard]] T& front() { return (*this)[0]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  [[nodiscard]] T& back() { return (*this)[size() - 1]; }
  [[nodiscard]] const T& back() const { return (*this)[size() - 1]; }
  [[nodiscard]] iterator begin() { return data(); }
  [[nodiscard]] iterator end() { return data() + size(); }
  [[nodiscard]] const_iterator begin() const { return data(); }
  [[nodiscard]] const_iterator end() const { return data() + size(); }
  [[nodiscard]] const_iterator cbegin() const { return begin(); }
  [[nodiscard]] const_iterator cend() const { return end(); }
  [[nodiscard]] reverse_iterator rbegin() { return reverse_iterator(end()); }
  [[nodiscard]] reverse_iterator rend() { return reverse_iterator(begin()); }
  [[nodiscard]] const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  [[nodiscard]] const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  [[nodiscard]] const_reverse_iterator crbegin() const { return rbegin(); }
  [[nodiscard]] const_reverse_iterator crend() const { return rend(); }

  /// As for `std::vector`.
  [[nodiscard]] size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  [[nodiscard]] size_type capacity() const noexcept { return core_.capacity(); }
  /// Reserves on the host only: the columns grow when more records are bound than they hold.
  void reserve(size_type count) { core_.reserve(count); }
  /// As for `std::vector`.
  void shrink_to_fit() { core_.shrink_to_fit(); }
  void clear() noexcept { core_.truncate(0); }

  /// Also throws clsoa::error, and changes nothing, if the vector's device cannot hold that many.
  void resize(size_type count) { resize(count, T()); }
  void resize(size_type count, const T& value) { core_.resize(count, std::addressof(value)); }

  /// As for `std::vector`. No record is read back.
  void push_back(const T& value) { core_.template push_back<sizeof(T)>(std::addressof(value)); }
  void pop_back() noexcept { core_.truncate(size() - 1); }

  /// It returns a reference, so unlike `push_back` it reads back and marks every record.
  template <class... Args>
  T& emplace_back(Args&&... args) {
    push_back(make(std::forward<Args>(args)...));
    core_.note_rearranged();
    return back();
  }

  /// As for `std::vector`. They read back and mark every record.
  template <class... Args>
  iterator emplace(const_iterator position, Args&&... args) {
    return insert(position, make(std::forward<Args>(args)...));
  }
  iterator insert(const_iterator position, const T& value) { return insert(position, 1, value); }
  iterator insert(const_iterator position, size_type count, const T& value) {
    const T copy = value;  // It may be one of the records that move.
    T* gap = open_gap(position, count);
    std::uninitialized_fill_n(gap, count, copy);
    return gap;
  }
  iterator insert(const_iterator position, std::initializer_list<T> records) {
    return insert(position, records.begin(), records.end());
  }
  template <std::input_iterator Iterator>
  iterator insert(const_iterator position, Iterator first, Iterator last) {
    return with_contiguous(first, last, [&](const T* records, size_type count) {
      // Opening the gap would move or free records that lie within this vector.
      const soa_vector copy = holds(records) ? soa_vector(records, records + count) : soa_vector();
      T* gap = open_gap(position, count);
      std::uninitialized_copy_n(copy.empty() ? records : copy.data(), count, gap);
      return gap;
    });
  }
  iterator erase(const_iterator position) { return erase(position, position + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    T* gap = data() + (first - cbegin());
    core_.note_rearranged();
    if (first != last) {
      std::memmove(static_cast<void*>(gap), last,
                   static_cast<size_type>(cend() - last) * sizeof(T));
      core_.truncate(size() - static_cast<size_type>(last - first));
    }
    return gap;
  }

  /// Queues go with their records, as they do in a move. A copy is on its source's queue.
  void swap(soa_vector& other) noexcept { core_.swap(other.core_); }
  friend void swap(soa_vector& a, soa_vector& b) noexcept { a.swap(b); }

  /// As for `std::vector`, on the host.
  friend bool operator==(const soa_vector& a, const soa_vector& b)
    requires std::equality_comparable<T>
  {
    return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin());
  }
  friend auto operator<=>(const soa_vector& a, const soa_vector& b)
    requires requires(const T& record) { record < record; }
  {
    const auto compare = [](const T& x, const T& y) {
      if constexpr (std::three_way_comparable<T>) {
        return x <=> y;
      } else {
        return x < y   ? std::weak_ordering::less
               : y < x ? std::weak_ordering::greater
                       : std::weak_ordering::equivalent;
      }
    };
    // libc++ 16 has no lexicographical_compare_three_way.
    const auto [x, y] =
        std::mismatch(a.begin(), a.end(), b.begin(), b.end(),
                      [&](const T& p, const T& q) { return std::is_eq(compare(p, q)); });
    return x != a.end() && y != b.end() ? compare(*x, *y)
                                        : decltype(compare(*x, *y))(a.size() <=> b.size());
  }

 private:
  template <class... Args>
  static T make(Args&&... args) {
    if constexpr (sizeof...(Args) == 0) {
      return T();
    } else if constexpr (std::is_constructible_v<T, Args...>) {
      return T(std::forward<Args>(args)...);
    } else {
      // Before version 16, clang has no T(...) for aggregates.
      return T{std::forward<Args>(args)...};
    }
  }

  /// Calls `use(records, count)`. Converting first means that a throw leaves the vector as it was.
  template <class Iterator, class Use>
  static auto with_contiguous(Iterator first, Iterator last, Use use) {
    if constexpr (std::contiguous_iterator<Iterator> &&
                  std::is_same_v<std::iter_value_t<Iterator>, T>) {
      return use(std::to_address(first), static_cast<size_type>(last - first));
    } else {
      soa_vector converted;
      for (; first != last; ++first) converted.push_back(make(*first));
      return use(converted.cbegin(), converted.size());
    }
  }

  [[nodiscard]] size_type checked(size_type index) const {
    if (index >= size()) core_.require({index, 1});
    return index;
  }

  [[nodiscard]] bool holds(const T* record) const {
    return std::less_equal<>()(begin(), record) && std::less<>()(record, end());
  }

  T* open_gap(const_iterator position, size_type count) {
    return reinterpret_cast<T*>(core_.open_gap(static_cast<size_type>(position - cbegin()), count));
  }
};

/// T is deduced as for `std::vector`.
template <std::input_iterator Iterator>
soa_vector(Iterator, Iterator) -> soa_vector<std::iter_value_t<Iterator>>;
template <class T>
soa_vector(std::size_t, T) -> soa_vector<T>;

template <class T>
inline constexpr bool detail::is_container<soa_vector<T>> = true;

/// `std::erase_if`, on the host.
template <class T, std::predicate<T&> Predicate>
std::size_t erase_if(soa_vector<T>& records, Predicate predicate) {
  const std::size_t before = records.size();
  records.erase(std::remove_if(records.begin(), records.end(), predicate), records.end());
  return before - records.size();
}

/// `std::erase`, on the host.
template <class T, class Value>
std::size_t erase(soa_vector<T>& records, const Value& value) {
  return erase_if(records, [&value](const T& record) { return record == value; });
}

}  // namespace clsoa
