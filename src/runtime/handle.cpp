#include "runtime/deferred_release.hpp"
#include "runtime/process_exit.hpp"
#include "runtime/status.hpp"

#include <clsoa/detail/handle.hpp>

namespace clsoa::detail {

#define CLSOA_COUNTED(type, suffix)                                                          \
  void retain_object(type object) { check(clRetain##suffix(object), "retaining a " #type); } \
  void release_object(type object) noexcept {                                                \
    if (!process_is_exiting()) clRelease##suffix(object);                                    \
  }

CLSOA_COUNTED(cl_context, Context)
CLSOA_COUNTED(cl_command_queue, CommandQueue)
CLSOA_COUNTED(cl_program, Program)
CLSOA_COUNTED(cl_kernel, Kernel)
CLSOA_COUNTED(cl_event, Event)
CLSOA_COUNTED(cl_sampler, Sampler)

void retain_object(cl_mem object) { check(clRetainMemObject(object), "retaining a cl_mem"); }

void release_object(cl_mem object) noexcept {
  if (!process_is_exiting()) release_buffer(object);
}

}  // namespace clsoa::detail
