#include <windows.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <string_view>
#include <system_error>

#include "dispatch/os/os.h"

namespace lanemath::os {
namespace {

// Idle threads outlive FreeLibrary, so their code has to stay mapped.
bool pin_this_library() noexcept {
  static const char inside = 0;
  HMODULE module = nullptr;
  return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                            &inside, &module) != 0;
}

const bool is_pinned = pin_this_library();

// As the C library's error where there is one, so that messages read the same on every system.
[[noreturn]] void throw_last_error() {
  const std::error_condition error =
      std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  throw std::system_error(error.value(), error.category());
}

// Calls fill(buffer, capacity) once for the length, and again for the text.
template <class Text, class Fill>
Text text_from(const Fill& fill) {
  Text text(fill(nullptr, 0), 0);
  const std::size_t length = text.empty() ? 0 : fill(text.data(), static_cast<int>(text.size()));
  if (length == 0) {
    throw_last_error();
  }
  text.resize(length);
  return text;
}

std::wstring to_utf16(const std::string& text) {
  return text_from<std::wstring>([&](wchar_t* buffer, int capacity) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(),
                               static_cast<int>(text.size()), buffer, capacity);
  });
}

std::string to_utf8(const std::wstring& text) {
  return text_from<std::string>([&](char* buffer, int capacity) {
    return WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, text.data(),
                               static_cast<int>(text.size()), buffer, capacity, nullptr, nullptr);
  });
}

// These prefixes lift the limit of 260 characters from a drive's path and from a server's.
constexpr std::wstring_view kLongPath = LR"(\\?\)";
constexpr std::wstring_view kLongServerPath = LR"(\\?\UNC\)";
constexpr std::wstring_view kServerPath = LR"(\\)";
constexpr std::wstring_view kDevicePath = LR"(\\.\)";

std::wstring native_path(const std::string& path) {
  if (path.empty()) {
    throw std::system_error(std::make_error_code(std::errc::no_such_file_or_directory));
  }
  const std::wstring wide = to_utf16(path);
  auto full = text_from<std::wstring>([&](wchar_t* buffer, int capacity) {
    return GetFullPathNameW(wide.c_str(), capacity, buffer, nullptr);
  });
  if (full.starts_with(kLongPath) || full.starts_with(kDevicePath)) {
    return full;
  }
  return full.starts_with(kServerPath) ? full.replace(0, kServerPath.size(), kLongServerPath)
                                       : full.insert(0, kLongPath);
}

HANDLE open_path(const std::string& path, DWORD access) {
  // The first flag lets a folder be opened. The others keep a pipe's server from acting as us.
  HANDLE handle =
      CreateFileW(native_path(path).c_str(), access,
                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                  FILE_FLAG_BACKUP_SEMANTICS | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    throw_last_error();
  }
  return handle;
}

HANDLE handle_of(std::intptr_t number) { return reinterpret_cast<HANDLE>(number); }

BY_HANDLE_FILE_INFORMATION information_of(std::intptr_t handle) {
  BY_HANDLE_FILE_INFORMATION information{};
  if (GetFileInformationByHandle(handle_of(handle), &information) == 0) {
    throw_last_error();
  }
  return information;
}

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

// What the process's job says, or zeros if it is in none.
template <class Information>
Information job_information(JOBOBJECTINFOCLASS kind) {
  Information information{};
  const bool found =
      QueryInformationJobObject(nullptr, kind, &information, sizeof information, nullptr) != 0;
  return found ? information : Information{};
}

}  // namespace

File::File(const std::string& path)
    : handle_(reinterpret_cast<std::intptr_t>(open_path(path, GENERIC_READ))) {}

File::~File() { CloseHandle(handle_of(handle_)); }

File::Kind File::kind() const {
  if (GetFileType(handle_of(handle_)) != FILE_TYPE_DISK) {
    return Kind::other;
  }
  const DWORD attributes = information_of(handle_).dwFileAttributes;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Kind::folder : Kind::regular;
}

File::Stamp File::stamp() const {
  const BY_HANDLE_FILE_INFORMATION information = information_of(handle_);
  const FILETIME written = information.ftLastWriteTime;
  return {joined(information.nFileSizeHigh, information.nFileSizeLow),
          static_cast<std::int64_t>(joined(written.dwHighDateTime, written.dwLowDateTime))};
}

std::size_t File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  constexpr std::size_t kMostAtOnce = 1 << 30;  // the count has 32 bits
  std::size_t done = 0;
  while (done < bytes.size()) {
    OVERLAPPED position{};
    position.Offset = static_cast<DWORD>(offset + done);
    position.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, kMostAtOnce));
    DWORD count = 0;
    if (ReadFile(handle_of(handle_), &bytes[done], wanted, &count, &position) == 0 &&
        GetLastError() != ERROR_HANDLE_EOF) {
      throw_last_error();
    }
    if (count == 0) {
      break;
    }
    done += count;
  }
  return done;
}

const char* const kPathSeparators = "/\\";

std::string real_path(const std::string& path) {
  const auto close = [](HANDLE handle) { CloseHandle(handle); };
  const std::unique_ptr<void, decltype(close)> file(open_path(path, FILE_READ_ATTRIBUTES));
  auto real = text_from<std::wstring>([&](wchar_t* buffer, int capacity) {
    return GetFinalPathNameByHandleW(file.get(), buffer, capacity, FILE_NAME_NORMALIZED);
  });
  if (real.starts_with(kLongServerPath)) {
    real.replace(0, kLongServerPath.size(), kServerPath);
  } else if (real.starts_with(kLongPath)) {
    real.erase(0, kLongPath.size());
  }
  std::ranges::replace(real, L'\\', L'/');
  return to_utf8(real);
}

std::vector<std::string> names_in_folder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator file(std::u8string(path.begin(), path.end()), error);
       file != std::filesystem::directory_iterator(); file.increment(error)) {
    // Not to_utf8, which would fail on another file's malformed name.
    const std::wstring name = file->path().filename().native();
    names.push_back(text_from<std::string>([&](char* buffer, int capacity) {
      return WideCharToMultiByte(CP_UTF8, 0, name.data(), static_cast<int>(name.size()), buffer,
                                 capacity, nullptr, nullptr);
    }));
  }
  return names;
}

const char* const kOpenBlasName = "libopenblas.dll";

void* load_library(const std::string& name) {
  // Never from the current folder, where anyone may have left a file. A library that is named by
  // its full path finds its dependencies beside it.
  const bool has_folder = name.find_first_of(kPathSeparators) != std::string::npos;
  return LoadLibraryExW(
      to_utf16(name).c_str(), nullptr,
      LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (has_folder ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
}

void unload_library(void* library) noexcept { FreeLibrary(static_cast<HMODULE>(library)); }

void* find_symbol(void* library, const char* name) noexcept {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

// A library lists those that it imports from, by offsets from its start.
void* find_import(void* library, const char* name) noexcept {
  const auto* start = static_cast<const char*>(library);
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      start + static_cast<const IMAGE_DOS_HEADER*>(library)->e_lfanew);
  const DWORD list =
      headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (const auto* entry = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(start + list);
       list != 0 && entry->Name != 0; ++entry) {
    HMODULE dependency = GetModuleHandleA(start + entry->Name);
    if (void* symbol = dependency == nullptr ? nullptr : find_symbol(dependency, name)) {
      return symbol;
    }
  }
  return nullptr;
}

// No program here has more privileges than whoever set its environment.
std::string trusted_variable(const char* name) {
  const std::wstring wide_name = to_utf16(name);
  const auto read = [&](wchar_t* buffer, int capacity) {
    return GetEnvironmentVariableW(wide_name.c_str(), buffer, capacity);
  };
  const bool is_empty = read(nullptr, 0) <= 1;  // that counts the zero at the end
  return is_empty ? "" : to_utf8(text_from<std::wstring>(read));
}

void ReleasePages::operator()(std::byte* pages) const noexcept {
  VirtualFree(pages, 0, MEM_RELEASE);
}

Pages allocate_pages(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) {
    throw std::bad_alloc();
  }
  return {static_cast<std::byte*>(pages), {bytes}};
}

void* allocate_aligned(std::size_t alignment, std::size_t bytes) noexcept {
  return _aligned_malloc(bytes, alignment);
}

void free_aligned(void* block) noexcept { _aligned_free(block); }

std::optional<std::uint64_t> address_space_limit() noexcept {
  const auto job =
      job_information<JOBOBJECT_EXTENDED_LIMIT_INFORMATION>(JobObjectExtendedLimitInformation);
  if ((job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY) == 0) {
    return std::nullopt;
  }
  return job.ProcessMemoryLimit;
}

std::size_t cache_bytes(int level) noexcept {
  using Entry = SYSTEM_LOGICAL_PROCESSOR_INFORMATION;
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  const std::size_t count = bytes / sizeof(Entry);
  const std::unique_ptr<Entry[]> entries(new (std::nothrow) Entry[count]);
  if (entries == nullptr || GetLogicalProcessorInformation(entries.get(), &bytes) == 0) {
    return 0;
  }
  for (const Entry& entry : std::span(entries.get(), count)) {
    if (entry.Relationship == RelationCache && entry.Cache.Level == level &&
        entry.Cache.Type != CacheInstruction) {
      return entry.Cache.Size;
    }
  }
  return 0;
}

int cpu_count() noexcept {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // A process that spans several groups of 64 has no mask.
  return allowed != 0 ? std::popcount(allowed)
                      : static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

// A container is a job, whose cap is a share of the whole machine.
std::optional<double> cpu_quota(const std::string& /*root*/) {
  constexpr DWORD kCapped =
      JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  constexpr double kWholeMachine = 10000;
  const auto job =
      job_information<JOBOBJECT_CPU_RATE_CONTROL_INFORMATION>(JobObjectCpuRateControlInformation);
  if ((job.ControlFlags & kCapped) != kCapped || job.CpuRate == 0) {
    return std::nullopt;
  }
  return job.CpuRate / kWholeMachine * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

int current_cpu() noexcept {
  PROCESSOR_NUMBER processor{};
  GetCurrentProcessorNumberEx(&processor);
  return processor.Group * MAXIMUM_PROC_PER_GROUP + processor.Number;
}

void leave_cpu() noexcept {
  GROUP_AFFINITY allowed{};
  if (GetThreadGroupAffinity(GetCurrentThread(), &allowed) == 0) {
    return;
  }
  const KAFFINITY others = allowed.Mask & ~(KAFFINITY{1} << GetCurrentProcessorNumber());
  if (others != 0 && SetThreadAffinityMask(GetCurrentThread(), others) != 0) {
    SetThreadAffinityMask(GetCurrentThread(), allowed.Mask);
  }
}

bool start_thread(void (*run)()) noexcept {
  const auto enter = [](void* function) -> DWORD {
    reinterpret_cast<void (*)()>(function)();
    return 0;
  };
  HANDLE thread = is_pinned
                      ? CreateThread(nullptr, 0, enter, reinterpret_cast<void*>(run), 0, nullptr)
                      : nullptr;
  return thread != nullptr && CloseHandle(thread) != 0;
}

std::size_t spare_threads(std::size_t wanted, std::size_t stack_bytes) noexcept {
  const std::unique_ptr<HANDLE[]> threads(new (std::nothrow) HANDLE[wanted]);
  const auto leave = [](void* /*nothing*/) -> DWORD { return 0; };
  std::size_t started = 0;
  for (; threads != nullptr && started < wanted; ++started) {
    threads[started] =
        CreateThread(nullptr, stack_bytes, leave, nullptr, CREATE_SUSPENDED, nullptr);
    if (threads[started] == nullptr) {
      break;
    }
  }
  for (HANDLE thread : std::span(threads.get(), started)) {
    ResumeThread(thread);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
  }
  return started;
}

void sleep_on(const Word& word, std::uint32_t value,
              std::optional<std::chrono::nanoseconds> timeout) noexcept {
  // A sleep lasts until a tick of the system's timer, and those are up to 16 ms apart.
  constexpr std::chrono::milliseconds kTick(16);
  if (timeout && *timeout < kTick) {
    SwitchToThread();
    return;
  }
  const auto milliseconds =
      timeout ? std::min<std::int64_t>(*timeout / std::chrono::milliseconds(1), INFINITE)
              : INFINITE;
  WaitOnAddress(const_cast<Word*>(&word), &value, sizeof value, static_cast<DWORD>(milliseconds));
}

void wake_all(const Word& word) noexcept { WakeByAddressAll(const_cast<Word*>(&word)); }

bool call_in_forked_child(void (* /*handler*/)()) noexcept { return true; }

}  // namespace lanemath::os
