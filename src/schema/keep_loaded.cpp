#include "schema/keep_loaded.hpp"

#include <dlfcn.h>

namespace clsoa::detail {

void keep_loaded(const void* address) noexcept {
  Dl_info holder{};
  if (dladdr(address, &holder) == 0) return;
  // This fails for the main program, which is never unloaded. The program must not see that error.
  if (dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();
}

}  // namespace clsoa::detail
