#pragma once

// What clsoa makes of a C++ type, or why it cannot.

#include <clsoa/detail/members.hpp>
#include <clsoa/detail/shape.hpp>
#include <clsoa/half.hpp>
#include <clsoa/record_traits.hpp>
#include <clsoa/vector_traits.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace clsoa {

template <class T>
class buffer;

namespace detail {

template <class T>
concept scalar_like =
    (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_enum_v<T> || std::is_same_v<T, float> ||
    std::is_same_v<T, double> || std::is_same_v<T, half>;

template <class T>
concept vector_like = requires { typename vector_traits<T>::scalar_type; };

/// Vectors of half need an extension that many devices lack.
template <class T>
consteval bool has_opencl_lanes() {
  const std::size_t lanes = vector_traits<T>::lanes;
  return (lanes <= 4 || lanes == 8 || lanes == 16) &&
         !std::is_same_v<typename vector_traits<T>::scalar_type, half>;
}

/// One OpenCL scalar or vector.
template <class T>
concept value_like =
    scalar_like<T> || (vector_like<T> && vector_traits<T>::count == 1 && has_opencl_lanes<T>());

template <scalar_like T>
consteval scalar scalar_of() {
  if constexpr (std::is_enum_v<T>) {
    return scalar_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return scalar::boolean;
  } else if constexpr (!std::is_integral_v<T>) {
    return sizeof(T) == 2 ? scalar::f16 : sizeof(T) == 4 ? scalar::f32 : scalar::f64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 1   ? scalar::i8
           : sizeof(T) == 2 ? scalar::i16
           : sizeof(T) == 4 ? scalar::i32
                            : scalar::i64;
  } else {
    return sizeof(T) == 1   ? scalar::u8
           : sizeof(T) == 2 ? scalar::u16
           : sizeof(T) == 4 ? scalar::u32
                            : scalar::u64;
  }
}

template <value_like T>
consteval value_type value_type_of() {
  if constexpr (scalar_like<T>) {
    return {scalar_of<T>(), 1};
  } else {
    return {scalar_of<typename vector_traits<T>::scalar_type>(), vector_traits<T>::lanes};
  }
}

template <class T>
inline constexpr bool is_buffer = false;

template <class T>
inline constexpr bool is_buffer<buffer<T>> = true;

/// Specialised by each container.
template <class T>
inline constexpr bool is_container = false;

template <class T>
concept container_pointer =
    std::is_pointer_v<T> && is_container<std::remove_cv_t<std::remove_pointer_t<T>>>;

/// A block may hold buffers and pointers to containers, and a record may not. The members of a type
/// with `copy_as_bytes` are `trusted`.
enum class role : std::uint8_t { record, block, trusted };

template <class T>
concept declared_as_bytes = requires { requires record_traits<T>::copy_as_bytes; };

/// Unlike `std::is_trivially_copyable`, this admits `std::pair` and `std::tuple`, which write out
/// only their assignment.
template <class T>
concept copies_as_bytes =
    std::is_trivially_copyable_v<T> || std::is_trivially_copy_constructible_v<T>;

/// Whether reflection can list the members of T.
template <class T>
consteval bool shows_members() {
  if constexpr (!std::is_class_v<T>) {
    return false;
  } else if constexpr (adapted<T>) {
    return true;
  } else if constexpr (!std::is_aggregate_v<T> || std::is_empty_v<T>) {
    return false;
  } else if constexpr (has_base<T> || !requires { T{}; }) {
    return false;
  } else if constexpr (count_members<T>() > max_members) {
    return false;
  } else if constexpr (has_anonymous_member<T>(std::make_index_sequence<count_members<T>()>{})) {
    return false;
  } else {
    return !std::is_same_v<decltype(members_of<T>::pointers), const has_bit_field>;
  }
}

enum class flaw : std::uint8_t {
  none,
  pointer,
  string,
  handle,
  empty,
  copy_constructor,
  destructor
};

/// Why a type whose members are not at fault cannot be copied as bytes.
template <class T, role Role>
consteval flaw flaw_of_copying() {
  if (declared_as_bytes<T> || copies_as_bytes<T>) return flaw::none;
  if (!std::is_trivially_destructible_v<T>) return flaw::destructor;
  return Role == role::trusted ? flaw::none : flaw::copy_constructor;
}

/// Looks through arrays, but not into members.
template <class T, role Role>
consteval flaw flaw_of() {
  if constexpr (scalar_like<T> || vector_like<T>) {
    return flaw::none;
  } else if constexpr (array_type<T>) {
    return array_traits<T>::extent == 0
               ? flaw::empty
               : flaw_of<std::remove_cv_t<typename array_traits<T>::element>, Role>();
  } else if constexpr (is_buffer<T> || container_pointer<T>) {
    return Role == role::block ? flaw::none : flaw::handle;
  } else if constexpr (std::is_pointer_v<T> || std::is_member_pointer_v<T>) {
    return Role == role::trusted ? flaw::none : flaw::pointer;
  } else if constexpr (requires { typename T::traits_type; }) {
    return flaw::string;
  } else if constexpr (std::is_polymorphic_v<T>) {
    return declared_as_bytes<T> ? flaw::none : flaw::pointer;
  } else if constexpr (shows_members<T>()) {
    return flaw::none;
  } else {
    return flaw_of_copying<T, Role>();
  }
}

#define CLSOA_DETAIL_AS_BYTES                          \
  "add: template <> struct clsoa::record_traits<T> { " \
  "static constexpr bool copy_as_bytes = true; };"

/// Fails to compile with one sentence. The compiler prints `Member`, which names the member.
template <flaw Flaw, class Type, auto Member>
consteval void refuse() {
  static_assert(Flaw != flaw::pointer,
                "clsoa: this member is a pointer, or holds one, which means nothing on a device; "
                "store an index, or in a parameter block use clsoa::buffer. If no kernel follows "
                "it, " CLSOA_DETAIL_AS_BYTES);
  static_assert(Flaw != flaw::string,
                "clsoa: this member is a string, which a device cannot hold; use a char array, or "
                "keep it in another vector");
  static_assert(Flaw != flaw::handle,
                "clsoa: this member is a buffer or a pointer to a container, which belongs in a "
                "parameter block and not in a record; store an index");
  static_assert(Flaw != flaw::empty, "clsoa: this array has no elements; remove it");
  static_assert(Flaw != flaw::copy_constructor,
                "clsoa: this type is not trivially copyable, since it has a copy constructor of "
                "its own. If that only copies the bytes, " CLSOA_DETAIL_AS_BYTES);
  static_assert(Flaw != flaw::destructor,
                "clsoa: this type is not trivially copyable, so it cannot travel as bytes; use "
                "plain members and fixed-size arrays, or in a parameter block clsoa::buffer. If it "
                "owns nothing, " CLSOA_DETAIL_AS_BYTES);
}

#undef CLSOA_DETAIL_AS_BYTES

}  // namespace detail
}  // namespace clsoa
