#include "system/files.hpp"
#include "system/pages.hpp"
#include "system/process.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <thread>

// It is documented, but no header declares it.
extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace clsoa::detail {
namespace {

std::atomic<fault_handler> our_handler{nullptr};

LONG CALLBACK handle_exception(EXCEPTION_POINTERS* raised) {
  const EXCEPTION_RECORD& record = *raised->ExceptionRecord;
  const bool is_handled =
      record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
      our_handler.load()(std::bit_cast<const std::byte*>(record.ExceptionInformation[1]));
  return is_handled ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

std::string in_utf8(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                  text.data(), static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

}  // namespace

std::string environment(const char* name) {
  const wchar_t* value = _wgetenv(path_named(name).c_str());
  return value != nullptr ? in_utf8(value) : "";
}

std::uint64_t process_id() noexcept { return GetCurrentProcessId(); }
std::uint64_t thread_id() noexcept { return GetCurrentThreadId(); }

std::chrono::nanoseconds process_age() {
  FILETIME start;
  FILETIME unused;
  if (GetProcessTimes(GetCurrentProcess(), &start, &unused, &unused, &unused) == 0) return {};
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  constexpr std::chrono::nanoseconds tick(100);
  return (std::bit_cast<std::int64_t>(now) - std::bit_cast<std::int64_t>(start)) * tick;
}

std::size_t usable_cores() noexcept {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
  // The mask is empty if the process spans several groups of processors.
  return allowed != 0 ? std::popcount(allowed) : std::thread::hardware_concurrency();
}

std::size_t default_stack_size() noexcept {
  const auto* image = reinterpret_cast<const std::byte*>(GetModuleHandleW(nullptr));
  const LONG offset = reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew;
  return reinterpret_cast<const IMAGE_NT_HEADERS*>(image + offset)
      ->OptionalHeader.SizeOfStackReserve;
}

bool is_main_thread() noexcept { return false; }

bool other_threads_were_ended() noexcept { return RtlDllShutdownInProgress() != 0; }

void on_fork(void (* /*handler*/)()) noexcept {}

void keep_loaded(const void* address) noexcept {
  HMODULE holder = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<const wchar_t*>(address), &holder);
}

std::size_t page_size() noexcept {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}

// Large pages need a privilege that programs seldom have.
void prefer_huge_pages(std::span<std::byte> /*pages*/) noexcept {}

bool can_allocate(std::size_t size) noexcept {
  void* trial = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  return trial != nullptr && VirtualFree(trial, 0, MEM_RELEASE) != 0;
}

bool protect_pages(std::span<std::byte> pages, permission allowed) noexcept {
  const DWORD flags = allowed == permission::none   ? PAGE_NOACCESS
                      : allowed == permission::read ? PAGE_READONLY
                                                    : PAGE_READWRITE;
  DWORD before = 0;
  return VirtualProtect(pages.data(), pages.size(), flags, &before) != 0;
}

void catch_page_faults(fault_handler handler) noexcept {
  if (our_handler.exchange(handler) == nullptr) AddVectoredExceptionHandler(1, handle_exception);
}

bool has_address_sanitizer() noexcept { return false; }

void set_poisoned(std::span<std::byte> /*bytes*/, bool /*is_poisoned*/) noexcept {}

std::filesystem::path path_named(std::string_view name) {
  const int size = static_cast<int>(name.size());
  const char* const text = name.data();
  const bool is_utf8 =
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, size, nullptr, 0) != 0;
  std::wstring wide(name.size(), L'\0');
  wide.resize(MultiByteToWideChar(is_utf8 ? CP_UTF8 : CP_ACP, 0, text, size, wide.data(), size));
  return wide;
}

// libstdc++'s generic form would lose one of the two slashes before a server's name.
std::string name_of_path(const std::filesystem::path& path) {
  std::string name = in_utf8(path.native());
  std::ranges::replace(name, '\\', '/');
  return name;
}

int create_file(const std::filesystem::path& path) noexcept {
  return _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_TRUNC | _O_BINARY | _O_NOINHERIT,
                _S_IREAD | _S_IWRITE);
}

int open_to_append(const std::filesystem::path& path) noexcept {
  return _wopen(path.c_str(), _O_WRONLY | _O_APPEND | _O_BINARY | _O_NOINHERIT);
}

std::ptrdiff_t write_some(int descriptor, std::string_view bytes) noexcept {
  constexpr std::size_t most = std::size_t{1} << 30;  // The count must fit an int.
  return _write(descriptor, bytes.data(), static_cast<unsigned>(std::min(bytes.size(), most)));
}

int close_file(int descriptor) noexcept { return _close(descriptor); }

file_identity identify_file(int descriptor) noexcept {
  BY_HANDLE_FILE_INFORMATION file;
  if (GetFileInformationByHandle(std::bit_cast<HANDLE>(_get_osfhandle(descriptor)), &file) == 0)
    return {};
  return {file.dwVolumeSerialNumber, std::uint64_t{file.nFileIndexHigh} << 32 | file.nFileIndexLow};
}

}  // namespace clsoa::detail
