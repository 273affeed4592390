#pragma once

// What the reader accepts. Within these limits, its time and memory grow in step with its input,
// and its recursion is shallow.

#include <cstddef>
#include <string_view>

namespace clsoa::detail::source {

struct limit {
  std::size_t most;
  std::string_view what;
};

// Passing one of these makes the whole source unreadable.
inline constexpr limit text_size_limit{1 << 25, "bytes in all files"};
inline constexpr limit include_depth_limit{200, "levels of #include"};
inline constexpr limit include_count_limit{1 << 14, "uses of #include"};
inline constexpr limit file_name_limit{1 << 12, "bytes in a file's name"};
inline constexpr limit conditional_depth_limit{256, "levels of #if"};
inline constexpr limit macro_depth_limit{200, "levels of macros within arguments"};
inline constexpr limit expansion_limit{1 << 20, "tokens from one use of a macro"};
/// Every token that is read from a file or copied by a macro counts, and a long one counts again
/// for each 32 bytes.
inline constexpr limit token_limit{1 << 23, "tokens in a program"};
inline constexpr limit skipped_limit{1 << 10, "declarations that cannot be read"};

// A declaration that passes one of these is skipped.
inline constexpr limit nesting_limit{256, "levels of brackets and operators"};
inline constexpr limit type_depth_limit{64, "levels of structs, arrays and pointers"};
inline constexpr limit type_count_limit{1 << 18, "types in a program"};
inline constexpr limit type_size_limit{0x7FFFFFFF, "bytes in a struct or array"};
/// The members of nested structs count too, and those of an array's elements count once.
inline constexpr limit member_limit{1 << 16, "members in a struct"};

// A kernel that passes one of these is not translated.
inline constexpr limit call_depth_limit{64, "levels of calls"};
/// A function counts again for each combination of containers and members that it is given.
inline constexpr limit traced_limit{1 << 22, "expressions in the functions that a kernel calls"};
/// A function counts again for each call. The driver would take minutes to build more.
inline constexpr limit inlined_limit{1 << 18,
                                     "expressions in a kernel once its functions are inlined"};
inline constexpr limit pass_limit{32, "steps by which a value passes to an earlier statement"};
/// An expression counts again for each rewritten expression that encloses it.
inline constexpr limit rewritten_limit{1 << 27, "bytes of rewritten expressions"};

}  // namespace clsoa::detail::source
