#pragma once

#include <clsoa/detail/shape.hpp>

#include <boost/hana/basic_tuple.hpp>

#include <type_traits>

namespace clsoa {

/// Specialise this, before the type's first use with clsoa, to say what reflection cannot see.
/// Each member is optional:
///
///     template <> struct clsoa::record_traits<Particle> {
///       static constexpr auto name = "particle";  // in kernels
///       static constexpr auto options = clsoa::options(clsoa::vec3(&Particle::pos));
///       static constexpr auto match = clsoa::by_name;
///       static constexpr bool copy_as_bytes = true;  // despite a copy constructor or a pointer
///     };
template <class T>
struct record_traits {};

/// For `record_traits::match`. A kernel's struct gets the host's members of the same names; or it
/// gets the host's bytes, as it would from a plain buffer.
inline constexpr detail::match_rule by_name = detail::match_rule::by_name;
inline constexpr detail::match_rule by_bytes = detail::match_rule::by_bytes;

namespace detail {

template <option_kind Kind, class... Members>
struct option {
  static_assert((std::is_member_object_pointer_v<Members> && ...),
                "clsoa: an option takes pointers to members, such as &Particle::pos");
  static constexpr option_kind kind = Kind;
  boost::hana::basic_tuple<Members...> members;
};

}  // namespace detail

/// Lists the options of a record.
template <class... Options>
constexpr auto options(Options... each) {
  return boost::hana::make_basic_tuple(each...);
}

/// These members have three lanes. It is needed for `cl_float3` and its kin, each the same C++ type
/// as its four-lane twin, and also turns an array or struct of three or four scalars into a vector.
template <class First, class... Rest>
constexpr auto vec3(First first, Rest... rest) {
  return detail::option<detail::option_kind::vec3, First, Rest...>{
      boost::hana::make_basic_tuple(first, rest...)};
}

/// The three-lane vectors in these members take three lanes of their column, not four.
/// No members means every three-lane vector of the record.
template <class... Members>
constexpr auto packed(Members... members) {
  return detail::option<detail::option_kind::packed, Members...>{
      boost::hana::make_basic_tuple(members...)};
}

/// These members share one interleaved buffer, for random access. No members means all of them.
template <class... Members>
constexpr auto together(Members... members) {
  return detail::option<detail::option_kind::together, Members...>{
      boost::hana::make_basic_tuple(members...)};
}

}  // namespace clsoa
