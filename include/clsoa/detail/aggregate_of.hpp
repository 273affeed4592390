#pragma once

// C++20 cannot bind a pack of members, so each member count needs code of its own.

#include <boost/hana/basic_tuple.hpp>

#include <cstddef>

namespace clsoa::detail {

inline constexpr std::size_t max_members = 128;

/// What `addresses` returns if there are none to take.
struct has_bit_field {};

/// `fits<T>` says whether T has at least N members, and `fits<T, Next>` whether a `Next`
/// initialises the one after those. `addresses(record)` gives a Hana sequence of pointers to all N.
template <std::size_t N>
struct aggregate_of;

void accept_anything(...);

// Empty braces initialise one whole member, even an array. Pointers are taken, not references,
// because g++ will not bind a reference to a member of a packed struct.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Waddress-of-packed-member"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#if defined(__clang__) && __clang_major__ < 16
// A requires-expression cannot name a structured binding here; clang's own error stands in for ours.
#define CLSOA_DETAIL_VALID(list) true
#else
#define CLSOA_DETAIL_VALID(list) requires { accept_anything list; }
#endif

#define CLSOA_DETAIL_LIST(...) __VA_ARGS__
#define CLSOA_DETAIL_RUNG(n, braces, names, pointers)                              \
  template <>                                                                      \
  struct aggregate_of<n> {                                                         \
    template <class T, class... Next>                                              \
    static constexpr bool fits = requires { T{CLSOA_DETAIL_LIST braces, Next{}...}; }; \
    template <class T>                                                             \
    static constexpr auto addresses(T& record) {                                   \
      auto& [CLSOA_DETAIL_LIST names] = record;                                    \
      if constexpr (CLSOA_DETAIL_VALID(pointers)) {                                \
        return boost::hana::make_basic_tuple pointers;                             \
      } else {                                                                     \
        return has_bit_field{};                                                    \
      }                                                                            \
    }                                                                              \
  };

// CLSOA_DETAIL_n(f, p) applies f to n distinct names that begin with p.
#define CLSOA_DETAIL_BRACES(name) {}
#define CLSOA_DETAIL_NAME(name) name
#define CLSOA_DETAIL_POINTER(name) &name
#define CLSOA_DETAIL_1(f, p) f(p)
#define CLSOA_DETAIL_2(f, p) CLSOA_DETAIL_1(f, p##0), CLSOA_DETAIL_1(f, p##1)
#define CLSOA_DETAIL_4(f, p) CLSOA_DETAIL_2(f, p##0), CLSOA_DETAIL_2(f, p##1)
#define CLSOA_DETAIL_8(f, p) CLSOA_DETAIL_4(f, p##0), CLSOA_DETAIL_4(f, p##1)
#define CLSOA_DETAIL_16(f, p) CLSOA_DETAIL_8(f, p##0), CLSOA_DETAIL_8(f, p##1)
#define CLSOA_DETAIL_32(f, p) CLSOA_DETAIL_16(f, p##0), CLSOA_DETAIL_16(f, p##1)
#define CLSOA_DETAIL_64(f, p) CLSOA_DETAIL_32(f, p##0), CLSOA_DETAIL_32(f, p##1)

// CLSOA_DETAIL_RUNGS_n defines n rungs: half with the lists as given, half with n/2 more members.
#define CLSOA_DETAIL_MORE(list, n, f, p) \
  (CLSOA_DETAIL_LIST list, CLSOA_DETAIL_##n(CLSOA_DETAIL_##f, clsoa_##p))
#define CLSOA_DETAIL_RUNGS_2(n, x, y, z) CLSOA_DETAIL_RUNG(n, x, y, z) \
  CLSOA_DETAIL_RUNG(n + 1, CLSOA_DETAIL_MORE(x, 1, BRACES, b), \
    CLSOA_DETAIL_MORE(y, 1, NAME, b), CLSOA_DETAIL_MORE(z, 1, POINTER, b))
#define CLSOA_DETAIL_RUNGS_4(n, x, y, z) CLSOA_DETAIL_RUNGS_2(n, x, y, z) \
  CLSOA_DETAIL_RUNGS_2(n + 2, CLSOA_DETAIL_MORE(x, 2, BRACES, c), \
    CLSOA_DETAIL_MORE(y, 2, NAME, c), CLSOA_DETAIL_MORE(z, 2, POINTER, c))
#define CLSOA_DETAIL_RUNGS_8(n, x, y, z) CLSOA_DETAIL_RUNGS_4(n, x, y, z) \
  CLSOA_DETAIL_RUNGS_4(n + 4, CLSOA_DETAIL_MORE(x, 4, BRACES, d), \
    CLSOA_DETAIL_MORE(y, 4, NAME, d), CLSOA_DETAIL_MORE(z, 4, POINTER, d))
#define CLSOA_DETAIL_RUNGS_16(n, x, y, z) CLSOA_DETAIL_RUNGS_8(n, x, y, z) \
  CLSOA_DETAIL_RUNGS_8(n + 8, CLSOA_DETAIL_MORE(x, 8, BRACES, e), \
    CLSOA_DETAIL_MORE(y, 8, NAME, e), CLSOA_DETAIL_MORE(z, 8, POINTER, e))
#define CLSOA_DETAIL_RUNGS_32(n, x, y, z) CLSOA_DETAIL_RUNGS_16(n, x, y, z) \
  CLSOA_DETAIL_RUNGS_16(n + 16, CLSOA_DETAIL_MORE(x, 16, BRACES, f), \
    CLSOA_DETAIL_MORE(y, 16, NAME, f), CLSOA_DETAIL_MORE(z, 16, POINTER, f))
#define CLSOA_DETAIL_RUNGS_64(n, x, y, z) CLSOA_DETAIL_RUNGS_32(n, x, y, z) \
  CLSOA_DETAIL_RUNGS_32(n + 32, CLSOA_DETAIL_MORE(x, 32, BRACES, g), \
    CLSOA_DETAIL_MORE(y, 32, NAME, g), CLSOA_DETAIL_MORE(z, 32, POINTER, g))
#define CLSOA_DETAIL_RUNGS_128(n, x, y, z) CLSOA_DETAIL_RUNGS_64(n, x, y, z) \
  CLSOA_DETAIL_RUNGS_64(n + 64, CLSOA_DETAIL_MORE(x, 64, BRACES, h), \
    CLSOA_DETAIL_MORE(y, 64, NAME, h), CLSOA_DETAIL_MORE(z, 64, POINTER, h))

template <>
struct aggregate_of<0> {
  template <class T, class... Next>
  static constexpr bool fits = requires { T{Next{}...}; };
};

CLSOA_DETAIL_RUNGS_128(1, ({}), (clsoa_a), (&clsoa_a))

template <>
struct aggregate_of<max_members + 1> {
  template <class T>
  static constexpr bool fits = requires {
    T{CLSOA_DETAIL_64(CLSOA_DETAIL_BRACES, a), CLSOA_DETAIL_64(CLSOA_DETAIL_BRACES, b), {}};
  };
};
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC diagnostic pop

}  // namespace clsoa::detail
