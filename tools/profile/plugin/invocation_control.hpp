#pragma once

// Oclgrind offers no way to choose the work-groups that it runs. An explicit instantiation may name
// a private member, so these reach them legally, and stop compiling if Oclgrind changes.

#include <oclgrind/KernelInvocation.h>

#include <vector>

namespace clsoa::profiler {

/// Those still to run are taken from it one at a time, so it may be shortened meanwhile.
inline std::vector<oclgrind::Size3>& groups_to_run(oclgrind::KernelInvocation& launch);
inline oclgrind::Size3& group_size(oclgrind::KernelInvocation& launch);
inline oclgrind::Size3& group_count(oclgrind::KernelInvocation& launch);

template <auto Groups, auto Size, auto Count>
struct invocation_members {
  friend std::vector<oclgrind::Size3>& groups_to_run(oclgrind::KernelInvocation& launch) {
    return launch.*Groups;
  }
  friend oclgrind::Size3& group_size(oclgrind::KernelInvocation& launch) { return launch.*Size; }
  friend oclgrind::Size3& group_count(oclgrind::KernelInvocation& launch) { return launch.*Count; }
};

template struct invocation_members<&oclgrind::KernelInvocation::m_workGroups,
                                   &oclgrind::KernelInvocation::m_localSize,
                                   &oclgrind::KernelInvocation::m_numGroups>;

}  // namespace clsoa::profiler
