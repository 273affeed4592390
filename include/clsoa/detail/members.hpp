#pragma once

// The members of a struct, as a Hana sequence of (name, pointer into the fake_object).

#include <clsoa/detail/aggregate_of.hpp>
#include <clsoa/detail/fake_object.hpp>
#include <clsoa/detail/type_name.hpp>

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/at.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/length.hpp>
#include <boost/hana/second.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace clsoa::detail {

/// clang takes a pointer to a subobject as a template argument only inside a class.
template <class T>
struct boxed {
  T* pointer;
};

template <class T>
constexpr boxed<T> box(T* pointer) {
  return {pointer};
}

constexpr bool is_identifier_character(char c) {
  return c == '_' || c == '$' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
         (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) > 127;
}

constexpr std::string_view last_identifier(const char* text, std::size_t size) {
  const char* last = text + size;
  while (!is_identifier_character(last[-1])) --last;
  const char* first = last;
  while (is_identifier_character(first[-1])) --first;
  return {first, static_cast<std::size_t>(last - first)};
}

/// The compiler spells the pointer out as a path that ends in the member's name.
template <auto Boxed>
consteval auto name_at() {
#if defined(_MSC_VER) && !defined(__clang__)
  return last_identifier(__FUNCSIG__, sizeof(__FUNCSIG__) - sizeof("(void)"));
#else
  return last_identifier(__PRETTY_FUNCTION__, sizeof(__PRETTY_FUNCTION__) - 1);
#endif
}

template <class T, std::size_t Low = 0, std::size_t High = max_members + 1>
consteval std::size_t count_members() {
  constexpr std::size_t middle = (Low + High + 1) / 2;
  if constexpr (Low == High) {
    return Low;
  } else if constexpr (aggregate_of<middle>::template fits<T>) {
    return count_members<T, middle, High>();
  } else {
    return count_members<T, Low, middle - 1>();
  }
}

template <class Derived>
struct any_base_of {
  template <class Base>
    requires(std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived>)
  operator Base() const;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
template <class T>
concept has_base = requires { T{any_base_of<T>{}}; };
#pragma GCC diagnostic pop

/// The type of an anonymous union or struct. clang says so in its name. g++ names it as it does any
/// unnamed type, but lets nobody copy it.
template <class T>
concept anonymous =
    std::is_aggregate_v<T> && (type_name<T>().find("(anonymous union") != std::string_view::npos ||
                               type_name<T>().find("(anonymous struct") != std::string_view::npos ||
                               (type_name<T>().ends_with('>') && !std::is_copy_constructible_v<T> &&
                                type_name<T>().find("<unnamed ") != std::string_view::npos));

struct any_anonymous {
  template <anonymous T>
  operator T() const;
};

struct any_other_aggregate {
  template <class T>
    requires(std::is_aggregate_v<T> && !anonymous<T>)
  operator T() const;

 private:
  /// If this were deleted instead, clang 16 would go on to initialise T's first member.
  template <anonymous T>
  operator T() const;
};

/// Without braces, `any_anonymous` also initialises a member that only begins with one.
template <class T, std::size_t I>
concept is_anonymous_at = aggregate_of<I>::template fits<T, any_anonymous> &&
                          !aggregate_of<I>::template fits<T, any_other_aggregate>;

/// A structured binding of such a struct is an error that cannot be caught.
template <class T, std::size_t... I>
consteval bool has_anonymous_member(std::index_sequence<I...> /*each*/) {
  return (is_anonymous_at<T, I> || ...);
}

template <class T>
concept adapted = boost::hana::Struct<T>::value;

/// Members found by structured bindings.
template <class T>
struct members_of {
  static constexpr std::size_t count = count_members<T>();
  static constexpr auto pointers = aggregate_of<count>::addresses(fake_object<T>.object);

  template <std::size_t I>
  static constexpr auto pointer() {
    return boost::hana::at_c<I>(pointers);
  }

  template <std::size_t I>
  static constexpr std::string_view name() {
    return name_at<label<I>()>();
  }

  /// A template argument that names the member when a compiler prints it.
  template <std::size_t I>
  static constexpr auto label() {
    return box(pointer<I>());
  }
};

/// Members listed by BOOST_HANA_ADAPT_STRUCT or BOOST_HANA_DEFINE_STRUCT.
template <adapted T>
struct members_of<T> {
  static constexpr auto accessors = boost::hana::accessors<T>();
  static constexpr std::size_t count = decltype(boost::hana::length(accessors))::value;

  template <std::size_t I>
  static constexpr auto pointer() {
    return __builtin_addressof(
        boost::hana::second(boost::hana::at_c<I>(accessors))(fake_object<T>.object));
  }

  template <std::size_t I>
  static constexpr std::string_view name() {
    return boost::hana::first(boost::hana::at_c<I>(accessors)).c_str();
  }

  /// g++ refuses an address that came from a member pointer as a template argument.
  template <std::size_t I>
  static constexpr auto label() {
    return std::type_identity<decltype(boost::hana::second(boost::hana::at_c<I>(accessors)))>{};
  }
};

}  // namespace clsoa::detail
