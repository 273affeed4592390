#pragma once

#include <clsoa/binding.hpp>
#include <clsoa/buffer.hpp>
#include <clsoa/detail/argument.hpp>
#include <clsoa/detail/clhpp.hpp>
#include <clsoa/detail/reflect.hpp>
#include <clsoa/local.hpp>

#include <type_traits>

namespace clsoa::detail {

/// For arguments that are used after the call. A deduced reference is no container, so this finds
/// the temporaries.
template <class... Args>
constexpr void refuse_temporaries() {
  static_assert(!(is_container<std::remove_cv_t<Args>> || ...),
                "clsoa: this temporary container would be destroyed before the kernel is enqueued; "
                "give it a name");
}

/// The result points into `given`.
template <class Given>
argument make_argument(Given& given) {
  using T = std::remove_cv_t<Given>;
  if constexpr (is_container<T>) {
    return whole_container(given);
  } else if constexpr (std::is_same_v<T, binding> || is_local<T>) {
    return access::core(given);
  } else if constexpr (value_like<T>) {
    return {.kind = argument_kind::value, .data = &given, .value = value_type_of<T>()};
  } else if constexpr (is_buffer<T>) {
    return {.kind = argument_kind::buffer,
            .value = shape_of<T, role::block>.value,
            .read_only = shape_of<T, role::block>.read_only,
            .buffer = given.get(),
            .is_typed = true};
  } else if constexpr (handle_to<T, cl_mem>) {
    return {.kind = argument_kind::buffer, .buffer = raw<cl_mem>(given)};
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {.kind = argument_kind::buffer};
  } else if constexpr (handle_to<T, cl_sampler>) {
    return {.kind = argument_kind::sampler, .sampler = raw<cl_sampler>(given)};
  } else if constexpr (std::is_same_v<T, cl::LocalSpaceArg>) {
    return {.kind = argument_kind::local, .local_size = given.size_};
  } else if constexpr (std::is_pointer_v<T> || requires { given.begin(); }) {
    static_assert(
        !std::is_same_v<T, T>,
        "clsoa: neither host memory nor an SVM pointer can be a kernel argument; pass a "
        "clsoa::soa_vector, a clsoa::struct_of_arrays or a cl::Buffer. Set an SVM pointer "
        "with clSetKernelArgSVMPointer, and launch with clsoa::kernel(queue, handle)");
    return {};
  } else {
    return {.kind = argument_kind::block, .data = &given, .block = &schema_of<T, role::block>()};
  }
}

}  // namespace clsoa::detail
