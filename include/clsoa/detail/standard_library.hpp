#pragma once

// Strings cross between the headers and the compiled library, so both need one standard library.
// Every program calls a function that is tagged with its own, so a mismatch is a link error that
// names the cause. Containers never cross, since _GLIBCXX_DEBUG changes them.

#include <version>

#if defined(_LIBCPP_VERSION)
#define CLSOA_DETAIL_SAME_LIBRARY [[gnu::abi_tag("clsoa_built_with_libcxx")]]
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define CLSOA_DETAIL_SAME_LIBRARY [[gnu::abi_tag("clsoa_built_with_GLIBCXX_USE_CXX11_ABI_0")]]
#else
#define CLSOA_DETAIL_SAME_LIBRARY [[gnu::abi_tag("clsoa_built_with_GLIBCXX_USE_CXX11_ABI_1")]]
#endif
