// A preloaded library that gives the layer its calls where the program's loader knows no layers.
// Every process that the program starts loads it too, so it needs only the C library.

#include "layer/intercepted_calls.hpp"
#include "profile/driver_calls.hpp"

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>
#include <tuple>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

namespace {

using symbol_lookup = void* (*)(void*, const char*) noexcept;

[[gnu::noinline]] symbol_lookup real_dlsym() {
  static std::atomic<void*> found{nullptr};
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"}) {
    if (found == nullptr) found = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return reinterpret_cast<symbol_lookup>(found.load());
}

/// Python packages bundle theirs as libOpenCL-<hash>.so.
bool is_loader(const char* path) {
  const char* slash = std::strrchr(path, '/');
  constexpr const char* stem = "libOpenCL";
  return std::strncmp(slash != nullptr ? slash + 1 : path, stem, std::strlen(stem)) == 0;
}

/// RTLD_NEXT would miss a loader that dlopen brought in.
void* find_loader() {
  const char* path = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
        if (!is_loader(object->dlpi_name)) return 0;
        *static_cast<const char**>(result) = object->dlpi_name;
        return 1;
      },
      &path);
  return path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : RTLD_NEXT;
}

cl_icd_dispatch loader_calls;
const cl_icd_dispatch* chosen_calls = &loader_calls;

template <class Function>
void look_up(void* library, const char* name, Function& into) {
  into = reinterpret_cast<Function>(real_dlsym()(library, name));
}

void choose_calls() {
  void* const loader = find_loader();
#define CLSOA_LOOK_UP(name) look_up(loader, #name, loader_calls.name);
#define CLSOA_LOOK_UP_INTERCEPTED(name, count) CLSOA_LOOK_UP(name)
  CLSOA_DRIVER_CALLS(CLSOA_LOOK_UP)
  CLSOA_INTERCEPTED_CALLS(CLSOA_LOOK_UP_INTERCEPTED)
  CLSOA_LOOK_UP(clGetImageInfo)
  CLSOA_LOOK_UP(clGetProgramInfo)

  Dl_info self{};
  dladdr(&loader_calls, &self);
  const auto folder = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  char path[PATH_MAX];
  (void)std::snprintf(path, sizeof(path), "%.*s/%s", folder, self.dli_fname, CLSOA_LAYER_FILE);
  // A loader that knows layers has loaded this one by the time that any of these calls is made.
  if (dlopen(path, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
  void* const layer = dlopen(path, RTLD_NOW);
  if (layer == nullptr) return (void)std::fprintf(stderr, "clsoa-profile: %s\n", dlerror());
  decltype(&clInitLayer) start = nullptr;
  look_up(layer, "clInitLayer", start);
  cl_uint entries = 0;
  start(sizeof(loader_calls) / sizeof(void*), &loader_calls, &entries, &chosen_calls);
}

const cl_icd_dispatch& calls() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose_calls);
  return *chosen_calls;
}

/// Null unless `name` is an intercepted call that `library` gets from a loader.
[[gnu::noinline]] void* replacement_for(void* library, const char* name) {
  if (library == RTLD_NEXT || library == RTLD_DEFAULT) return nullptr;
  void* own = nullptr;
#define CLSOA_COMPARE(call, count) \
  if (std::strcmp(name, #call) == 0) own = reinterpret_cast<void*>(&(call));
  CLSOA_INTERCEPTED_CALLS(CLSOA_COMPARE)
  Dl_info home{};
  if (own == nullptr || dladdr(real_dlsym()(library, name), &home) == 0) return nullptr;
  return is_loader(home.dli_fname) ? own : nullptr;
}

template <class Function>
struct signature;
template <class Result, class... Parameters>
struct signature<Result (*)(Parameters...)> {
  using result = Result;
  using parameters = std::tuple<Parameters...>;
};

}  // namespace

#define CLSOA_SIGNATURE(name) signature<decltype(cl_icd_dispatch::name)>
#define CLSOA_PARAMETER(z, index, name) \
  std::tuple_element_t<index, CLSOA_SIGNATURE(name)::parameters> argument##index
#define CLSOA_FORWARD(name, count)                                                  \
  CLSOA_SIGNATURE(name)::result name(BOOST_PP_ENUM(count, CLSOA_PARAMETER, name)) { \
    return calls().name(BOOST_PP_ENUM_PARAMS(count, argument));                     \
  }
CLSOA_INTERCEPTED_CALLS(CLSOA_FORWARD)

/// For programs that load OpenCL at run time. What RTLD_NEXT means depends on the return address,
/// so the last call must be a jump, which the build's options see to.
void* dlsym(void* library, const char* name) noexcept {
  if (void* own = replacement_for(library, name)) return own;
  return real_dlsym()(library, name);
}
