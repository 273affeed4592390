#include "system/files.hpp"
#include "system/pages.hpp"
#include "system/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

// These are null unless the program is linked with AddressSanitizer.
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);

namespace clsoa::detail {
namespace {

std::atomic<fault_handler> our_handler{nullptr};
std::mutex handler_mutex;  // No protected page is touched under it, so a signal may take it.
struct sigaction displaced_handler {};

void handle_signal(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  if (our_handler.load()(static_cast<const std::byte*>(fault->si_addr))) return;
  // The instruction faults again, and goes to the earlier handler, or the next time to the default.
  const std::scoped_lock lock(handler_mutex);
  const struct sigaction previous = std::exchange(displaced_handler, {});
  sigaction(SIGSEGV, &previous, nullptr);
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uint64_t process_id() noexcept { return static_cast<std::uint64_t>(getpid()); }
std::uint64_t thread_id() noexcept { return static_cast<std::uint64_t>(gettid()); }

std::chrono::nanoseconds process_age() {
  std::string status;
  std::getline(std::ifstream("/proc/self/stat"), status, '\0');
  std::istringstream words(status.substr(status.rfind(')') + 1));
  constexpr int words_before_start = 19;
  std::string skipped;
  for (int count = 0; count < words_before_start; ++count) words >> skipped;
  std::int64_t ticks = 0;
  timespec uptime{};
  if (!(words >> ticks) || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0) return {};
  return std::chrono::seconds(uptime.tv_sec) + std::chrono::nanoseconds(uptime.tv_nsec) -
         std::chrono::milliseconds(ticks * 1000 / sysconf(_SC_CLK_TCK));
}

std::size_t usable_cores() noexcept {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0
             ? static_cast<std::size_t>(CPU_COUNT(&allowed))
             : std::thread::hardware_concurrency();
}

std::size_t default_stack_size() noexcept {
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes;
}

bool is_main_thread() noexcept { return gettid() == getpid(); }

bool other_threads_were_ended() noexcept { return false; }

void on_fork(void (*handler)()) noexcept { pthread_atfork(nullptr, nullptr, handler); }

void keep_loaded(const void* address) noexcept {
  Dl_info holder{};
  if (dladdr(address, &holder) == 0) return;
  // This fails for the main program, which is never unloaded. The program must not see that error.
  if (dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();
}

std::size_t page_size() noexcept { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

void prefer_huge_pages(std::span<std::byte> pages) noexcept {
  madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
}

bool can_allocate(std::size_t size) noexcept {
  void* trial = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return trial != MAP_FAILED && munmap(trial, size) == 0;
}

bool protect_pages(std::span<std::byte> pages, permission allowed) noexcept {
  const int flags = allowed == permission::none   ? PROT_NONE
                    : allowed == permission::read ? PROT_READ
                                                  : PROT_READ | PROT_WRITE;
  return mprotect(pages.data(), pages.size(), flags) == 0;
}

void catch_page_faults(fault_handler handler) noexcept {
  our_handler = handler;
  struct sigaction ours {};
  ours.sa_sigaction = handle_signal;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  struct sigaction found {};
  const std::scoped_lock lock(handler_mutex);
  sigaction(SIGSEGV, &ours, &found);
  if (found.sa_sigaction != handle_signal) displaced_handler = found;
}

bool has_address_sanitizer() noexcept { return __asan_poison_memory_region != nullptr; }

void set_poisoned(std::span<std::byte> bytes, bool is_poisoned) noexcept {
  const auto mark = is_poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region;
  if (mark != nullptr) mark(bytes.data(), bytes.size());
}

std::filesystem::path path_named(std::string_view name) { return name; }

std::string name_of_path(const std::filesystem::path& path) { return path.string(); }

int create_file(const std::filesystem::path& path) noexcept {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

int open_to_append(const std::filesystem::path& path) noexcept {
  return open(path.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
}

std::ptrdiff_t write_some(int descriptor, std::string_view bytes) noexcept {
  return write(descriptor, bytes.data(), bytes.size());
}

int close_file(int descriptor) noexcept { return close(descriptor); }

file_identity identify_file(int descriptor) noexcept {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return {};
  return {status.st_dev, status.st_ino};
}

}  // namespace clsoa::detail
