// The C library's file functions, as a build's processes see them.
#include "tool/confirm/build/shim/shim.h"
#include "tool/confirm/run/fields.h"
#include "tool/confirm/run/tree.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstdarg>
#include <cstring>

namespace leakproof::sandbox {
namespace {

/// Out of the way of the descriptors that shells and make give a meaning.
constexpr int firstTraceDescriptor = 200;

/// An allocator may open files, and `redirect` allocates.
thread_local bool redirecting = false;

std::string absolute(int folder, const char* path) {
  if (path[0] == '/') return path;
  if (folder != AT_FDCWD) return "/proc/self/fd/" + std::to_string(folder) + "/" + path;
  std::error_code gone;
  return fs::current_path(gone) / path;
}

/// Notes the access, and returns the substitute for the file; empty if it has none.
std::string redirect(Event event, int folder, const char* path) {
  if (!shim || !path || !*path || redirecting) return {};
  redirecting = true;
  const int savedError = errno;
  std::vector<std::string> names = {absolute(folder, path)};
  std::string substitute;
  if (char real[PATH_MAX]; realpath(names[0].c_str(), real)) {
    if (names[0] != real) names.emplace_back(real);
    const std::string original(after(copyMarker, real));
    const std::string candidate = shim->workshop + substitutesFolder + original;
    std::error_code absent;
    if (shim->inCompiler && fs::is_regular_file(candidate, absent)) {
      substitute = candidate;
      if (event == Event::Read) shim->note(Event::Substituted, {original});
    }
  }
  shim->note(event, names);
  errno = savedError;
  redirecting = false;
  return substitute;
}

/// Calls the real function `name` with the path, or its substitute, between the other arguments.
template <typename Result, typename... After>
Result forward(const char* name, bool reads, Event event, int folder, const char* path,
               std::tuple<After...> rest, auto... before) {
  const std::string substitute = reads ? redirect(event, folder, path) : "";
  const auto real = reinterpret_cast<Result (*)(decltype(before)..., const char*, After...)>(
      dlsym(RTLD_NEXT, name));
  return std::apply(
      [&](After... after) {
        return real(before..., substitute.empty() ? path : substitute.c_str(), after...);
      },
      rest);
}

int openAt(int folder, const char* path, int flags, va_list optional) {
  const bool hasMode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = hasMode ? va_arg(optional, mode_t) : 0;
  const bool reads = (flags & O_ACCMODE) == O_RDONLY;
  const std::string substitute = reads ? redirect(Event::Read, folder, path) : "";
  return static_cast<int>(syscall(SYS_openat, folder,
                                  substitute.empty() ? path : substitute.c_str(),
                                  flags | O_LARGEFILE, mode));
}

FILE* openStream(const char* name, const char* path, const char* mode) {
  const bool reads = mode[0] == 'r' && !std::strchr(mode, '+');
  return forward<FILE*>(name, reads, Event::Read, AT_FDCWD, path, std::tuple(mode));
}

// A compiler compares a file's size with what it reads, so the status is the substitute's too.
int lookUp(const char* name, const char* path, void* status, auto... version) {
  return forward<int>(name, true, Event::Stat, AT_FDCWD, path, std::tuple(status), version...);
}

} // namespace

void Shim::note(Event event, const std::vector<std::string>& details) {
  std::string record = {static_cast<char>(event), '\0'};
  putList(record, details);
  // The descriptor is opened at first use, and again if the program has closed it.
  if (write(trace, record.data(), record.size()) >= 0) return;
  const int opened = static_cast<int>(syscall(SYS_openat, AT_FDCWD, (workshop + traceFile).c_str(),
                                              O_WRONLY | O_APPEND | O_CLOEXEC));
  trace = fcntl(opened, F_DUPFD_CLOEXEC, firstTraceDescriptor);
  close(opened);
  // A build whose inputs are not all known must not succeed, and be cached.
  if (write(trace, record.data(), record.size()) < 0) abort();
}

// The symbols are named apart from the functions, as the system's headers declare them too.
#define INTERPOSE(symbol, result, function, parameters)                                            \
  result function parameters __asm__(symbol);                                                      \
  result function parameters

#define INTERPOSE_OPEN(symbol, function, folder, parameters)                                       \
  INTERPOSE(symbol, int, function, parameters) {                                                   \
    va_list optional;                                                                              \
    va_start(optional, flags);                                                                     \
    const int descriptor = openAt(folder, path, flags, optional);                                  \
    va_end(optional);                                                                              \
    return descriptor;                                                                             \
  }

// clang-format off
INTERPOSE_OPEN("open", onOpen, AT_FDCWD, (const char* path, int flags, ...))
INTERPOSE_OPEN("open64", onOpen64, AT_FDCWD, (const char* path, int flags, ...))
INTERPOSE_OPEN("__open_2", onCheckedOpen, AT_FDCWD, (const char* path, int flags, ...))
INTERPOSE_OPEN("__open64_2", onCheckedOpen64, AT_FDCWD, (const char* path, int flags, ...))
INTERPOSE_OPEN("openat", onOpenAt, folder, (int folder, const char* path, int flags, ...))
INTERPOSE_OPEN("openat64", onOpenAt64, folder, (int folder, const char* path, int flags, ...))
INTERPOSE_OPEN("__openat_2", onCheckedOpenAt, folder, (int folder, const char* path, int flags, ...))

INTERPOSE("fopen", FILE*, onFopen, (const char* path, const char* mode)) {
  return openStream("fopen", path, mode);
}
INTERPOSE("fopen64", FILE*, onFopen64, (const char* path, const char* mode)) {
  return openStream("fopen64", path, mode);
}
INTERPOSE("opendir", DIR*, onOpendir, (const char* path)) {
  return forward<DIR*>("opendir", true, Event::Read, AT_FDCWD, path, std::tuple());
}
INTERPOSE("stat", int, onStat, (const char* path, void* status)) {
  return lookUp("stat", path, status);
}
INTERPOSE("stat64", int, onStat64, (const char* path, void* status)) {
  return lookUp("stat64", path, status);
}
// For tools that were linked against a C library older than glibc 2.33.
INTERPOSE("__xstat", int, onOldStat, (int version, const char* path, void* status)) {
  return lookUp("__xstat", path, status, version);
}
INTERPOSE("__xstat64", int, onOldStat64, (int version, const char* path, void* status)) {
  return lookUp("__xstat64", path, status, version);
}
// clang-format on

} // namespace leakproof::sandbox
