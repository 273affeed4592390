#pragma once

// T -> shape, entirely as constant data.

#include <clsoa/detail/access.hpp>
#include <clsoa/detail/classify.hpp>
#include <clsoa/detail/members.hpp>
#include <clsoa/detail/shape.hpp>
#include <clsoa/record_traits.hpp>

#include <boost/hana/unpack.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

namespace clsoa::detail {

template <class T, role Role>
constexpr shape describe();

template <class T, role Role>
inline constexpr shape shape_of = describe<T, Role>();

/// The shape of T, or one compile error.
template <class T, role Role, auto Member = 0>
constexpr const shape* checked_shape() {
  if constexpr (flaw_of<T, Role>() == flaw::none) {
    return &shape_of<T, Role>;
  } else {
    refuse<flaw_of<T, Role>(), T, Member>();
    return nullptr;
  }
}

template <class T, std::size_t I>
using member_t =
    std::remove_cv_t<std::remove_pointer_t<decltype(members_of<T>::template pointer<I>())>>;

template <class T, role Role, std::size_t I>
constexpr shape_member describe_member() {
  constexpr auto* pointer = members_of<T>::template pointer<I>();
  if constexpr (scalar_like<member_t<T, I>>) {  // Saves wide records an instantiation a member.
    return {members_of<T>::template name<I>(), pointer, &shape_of<member_t<T, I>, role::record>};
  } else {
    return {members_of<T>::template name<I>(), pointer,
            checked_shape<member_t<T, I>, Role, members_of<T>::template label<I>()>()};
  }
}

template <class T, role Role, std::size_t... I>
constexpr auto describe_members(std::index_sequence<I...> /*each*/) {
  // A member that cannot be copied as bytes is either declared by its traits, or refused itself.
  constexpr flaw own = Role == role::block ? flaw::none : flaw_of_copying<T, Role>();
  if constexpr (own != flaw::none) {
    if constexpr (own == flaw::destructor
                      ? (std::is_trivially_destructible_v<member_t<T, I>> && ...)
                      : (copies_as_bytes<member_t<T, I>> && ...)) {
      refuse<own, T, 0>();
    }
  }
  constexpr role inner = declared_as_bytes<T> ? role::trusted : Role;
  return std::array<shape_member, sizeof...(I)>{describe_member<T, inner, I>()...};
}

template <class T, role Role>
inline constexpr auto member_shapes =
    describe_members<T, Role>(std::make_index_sequence<members_of<T>::count>{});

template <class T, std::size_t I>
inline constexpr auto option_members = boost::hana::unpack(
    boost::hana::at_c<I>(record_traits<T>::options).members, [](auto... member) {
      return std::array<const volatile void*, sizeof...(member)>{
          __builtin_addressof(fake_object<T>.object.*member)...};
    });

template <class T, std::size_t... I>
constexpr auto describe_options(std::index_sequence<I...> /*each*/) {
  return std::array<shape_option, sizeof...(I)>{
      shape_option{boost::hana::at_c<I>(record_traits<T>::options).kind, option_members<T, I>}...};
}

template <class T>
inline constexpr auto option_shapes = describe_options<T>(
    std::make_index_sequence<decltype(boost::hana::length(record_traits<T>::options))::value>{});

/// An empty class holds nothing, so its byte counts as padding.
template <class T>
constexpr shape describe_bytes() {
  shape result{.kind = shape_kind::bytes,
               .size = sizeof(T),
               .padded = std::is_empty_v<T>,
               .cpp_name = type_name<T>(),
               .copy_as_bytes = declared_as_bytes<T>};
  if constexpr (requires { record_traits<T>::name; }) result.given_name = record_traits<T>::name;
  if constexpr (requires { record_traits<T>::match; }) result.match = record_traits<T>::match;
  return result;
}

template <class T>
inline constexpr shape bytes_shape = describe_bytes<T>();

template <class T, role Role>
constexpr shape describe_record() {
  shape result = describe_bytes<T>();
  result.kind = shape_kind::record;
  result.fake_object = &fake_object<T>;
  result.members = member_shapes<T, Role>;
  result.may_omit_members = adapted<T>;
  if constexpr (requires { record_traits<T>::options; }) {
    constexpr bool listed = !requires { record_traits<T>::options.kind; };
    static_assert(listed, "clsoa: a record's options are a list; wrap them in clsoa::options(...)");
    if constexpr (listed) result.options = option_shapes<T>;
  }
  return result;
}

template <class T>
concept padded_vector = vector_traits<T>::padded;

/// The bytes from one vector of a matrix to the next. Any remainder follows the last vector.
template <class T, class Traits = vector_traits<T>>
consteval std::size_t vector_spacing() {
  constexpr std::size_t scalar_size = sizeof(typename Traits::scalar_type);
  constexpr std::size_t unit = alignof(T) < scalar_size ? alignof(T) : scalar_size;
  return sizeof(T) / Traits::count / unit * unit;
}

/// One vector of a declared vector or matrix type.
template <class T, class Traits = vector_traits<T>, class Scalar = typename Traits::scalar_type>
inline constexpr shape lanes_shape =
    has_opencl_lanes<T>() ? shape{.kind = shape_kind::value,
                                  .size = vector_spacing<T>(),
                                  .padded = padded_vector<T>,
                                  .value = {scalar_of<Scalar>(), Traits::lanes & 31U},
                                  .may_be_three_lanes = std::is_union_v<T>}
                          : shape{.kind = shape_kind::array,
                                  .size = vector_spacing<T>(),
                                  .padded = padded_vector<T>,
                                  .element = &shape_of<Scalar, role::record>,
                                  .extent = Traits::lanes};

template <class T>
constexpr shape describe_vector() {
  using traits = vector_traits<T>;
  static_assert(traits::count * traits::lanes * sizeof(typename traits::scalar_type) <= sizeof(T),
                "clsoa: vector_traits declares more lanes than this type has room for");
  if constexpr (traits::count == 1) {
    return lanes_shape<T>;
  } else {
    return {.kind = shape_kind::array,
            .size = sizeof(T),
            .padded = padded_vector<T>,
            .element = &lanes_shape<T>,
            .extent = traits::count};
  }
}

template <class Pointer>
const container* follow(const void* member) {
  Pointer target = nullptr;
  std::memcpy(&target, member, sizeof(void*));  // The block may be packed.
  return target == nullptr ? nullptr : &access::core(*target);
}

template <class T, role Role>
constexpr shape describe() {
  if constexpr (scalar_like<T>) {
    return {.kind = shape_kind::value,
            .size = sizeof(T),
            .value = value_type_of<T>(),
            .is_enum = std::is_enum_v<T>};
  } else if constexpr (vector_like<T>) {
    return describe_vector<T>();
  } else if constexpr (array_type<T>) {
    return {.kind = shape_kind::array,
            .size = sizeof(T),
            .element = &shape_of<std::remove_cv_t<typename array_traits<T>::element>, Role>,
            .extent = array_traits<T>::extent};
  } else if constexpr (is_buffer<T>) {
    return {.kind = shape_kind::buffer,
            .size = sizeof(T),
            .value = value_type_of<std::remove_const_t<typename T::element_type>>(),
            .may_be_three_lanes = std::is_union_v<typename T::element_type>,
            .read_only = std::is_const_v<typename T::element_type>};
  } else if constexpr (container_pointer<T>) {
    using target = std::remove_pointer_t<T>;
    return {.kind = shape_kind::container,
            .size = sizeof(void*),
            .read_only = std::is_const_v<target>,
            .element = checked_shape<typename target::value_type, role::record>(),
            .target = &follow<T>};
  } else if constexpr (shows_members<T>()) {
    return describe_record<T, Role>();
  } else {
    return describe_bytes<T>();
  }
}

template <class T, role Role = role::record>
const schema& schema_of() {
  // An array or a matrix by itself has no member for kernels to name.
  constexpr bool is_bare_array = array_type<T> || (vector_like<T> && !value_like<T>);
  constexpr const shape* type = checked_shape<T, Role>();
  static const schema& result = make_schema(is_bare_array ? bytes_shape<T> : *type);
  return result;
}

}  // namespace clsoa::detail
