#pragma once

// What clsoa makes of a C++ type, or why it cannot.

#include <clsoa/detail/members.hpp>
#include <clsoa/detail/shape.hpp>
#include <clsoa/half.hpp>
#include <clsoa/vector_traits.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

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

/// A block may hold buffers and pointers to containers; a record may not.
enum class role : bool { record, block };

enum class flaw : std::uint8_t {
  none,
  pointer,
  string,
  is_union,
  handle,
  unsupported,
  owns_memory,
  needs_adapting,
  empty,
  too_wide,
  bit_field,
  already_reported,
};

template <class T>
consteval flaw flaw_of_aggregate() {
  if constexpr (!std::is_aggregate_v<T>) {
    return std::is_trivially_destructible_v<T> ? flaw::needs_adapting : flaw::owns_memory;
  } else if constexpr (std::is_empty_v<T>) {
    return flaw::empty;
  } else if constexpr (has_base<T> || !requires { T{}; }) {
    return flaw::needs_adapting;
  } else if constexpr (count_members<T>() > max_members) {
    return flaw::too_wide;
  } else {
    using found = std::remove_cv_t<decltype(members_of<T>::pointers)>;
    return std::is_same_v<found, has_bit_field<true>>    ? flaw::bit_field
           : std::is_same_v<found, has_bit_field<false>> ? flaw::already_reported
                                                         : flaw::none;
  }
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
    return flaw::pointer;
  } else if constexpr (std::is_union_v<T>) {
    return flaw::is_union;
  } else if constexpr (!std::is_class_v<T>) {
    return flaw::unsupported;
  } else if constexpr (requires { typename T::traits_type; }) {
    return flaw::string;
  } else if constexpr (std::is_polymorphic_v<T>) {
    return flaw::owns_memory;
  } else if constexpr (adapted<T>) {
    return flaw::none;
  } else {
    return flaw_of_aggregate<T>();
  }
}

/// Fails to compile with one sentence. The compiler prints `Member`, which names the member.
template <flaw Flaw, class Type, auto Member>
consteval void refuse() {
  static_assert(Flaw != flaw::pointer,
                "clsoa: this member is a pointer, which means nothing on a device; store an index, "
                "or in a parameter block use clsoa::buffer");
  static_assert(Flaw != flaw::string,
                "clsoa: this member is a string, which a device cannot hold; use a char array, or "
                "keep it in another vector");
  static_assert(Flaw != flaw::is_union,
                "clsoa: this member is a union, so its column would have no one type; use separate "
                "members, or specialise clsoa::vector_traits if it is a vector");
  static_assert(Flaw != flaw::handle,
                "clsoa: this member is a buffer or a pointer to a container, which belongs in a "
                "parameter block and not in a record; store an index");
  static_assert(Flaw != flaw::unsupported,
                "clsoa: OpenCL C has no counterpart of this type; use an integer of up to 64 bits, "
                "float or double");
  static_assert(Flaw != flaw::owns_memory,
                "clsoa: this type is not trivially copyable, so it cannot travel as bytes; use "
                "plain members and fixed-size arrays, or in a parameter block clsoa::buffer");
  static_assert(Flaw != flaw::needs_adapting,
                "clsoa: this type has constructors, a base class, or members that are private or "
                "references; list its members with BOOST_HANA_ADAPT_STRUCT, or specialise "
                "clsoa::vector_traits if it is a vector");
  static_assert(Flaw != flaw::empty, "clsoa: this type is empty, so it has no column; remove it");
  static_assert(Flaw != flaw::too_wide,
                "clsoa: this struct has more than 128 members; group some in a nested struct");
  static_assert(Flaw != flaw::bit_field,
                "clsoa: this struct has a bit-field, which OpenCL C does not support; use a whole "
                "integer member");
}

}  // namespace detail
}  // namespace clsoa
