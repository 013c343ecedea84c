// Preloaded into each trial, so that whatever a program takes its seed from is the same every time.
// The clocks still advance, by a millisecond each time that a thread reads one. Timed waits use
// clock_gettime, which is left alone. It also tells the probes of each file that the program opens.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <initializer_list>

namespace {

std::uint64_t seed() {
  const char* text = std::getenv("LEAKPROOF_SEED");
  return text ? std::strtoull(text, nullptr, 10) : 0;
}

std::int64_t microseconds() {
  static thread_local std::int64_t readings = 0;
  return ++readings * 1000;
}

std::int64_t sinceEpoch() {
  return static_cast<std::int64_t>(1700000000 + seed() % 100000000) * 1000000 + microseconds();
}

} // namespace

// The labels give each function the name under which the C and C++ libraries export theirs.
long pinnedTime(long* out) asm("time");
int pinnedTimeOfDay(long* out, void*) asm("gettimeofday");
long pinnedClock() asm("clock");
std::int64_t systemClock() asm("_ZNSt6chrono3_V212system_clock3nowEv");
std::int64_t steadyClock() asm("_ZNSt6chrono3_V212steady_clock3nowEv");
unsigned randomDevice() asm("_ZNSt13random_device9_M_getvalEv");
std::int64_t libcxxSystemClock() asm("_ZNSt3__16chrono12system_clock3nowEv");
std::int64_t libcxxSteadyClock() asm("_ZNSt3__16chrono12steady_clock3nowEv");
unsigned libcxxRandomDevice() asm("_ZNSt3__113random_deviceclEv");

long pinnedTime(long* out) {
  const long seconds = sinceEpoch() / 1000000;
  if (out) *out = seconds;
  return seconds;
}

int pinnedTimeOfDay(long* out, void*) {
  const std::int64_t now = sinceEpoch();
  if (!out) return 0;
  out[0] = now / 1000000;
  out[1] = now % 1000000;
  return 0;
}

long pinnedClock() { return microseconds(); }
std::int64_t systemClock() { return sinceEpoch() * 1000; }
std::int64_t steadyClock() { return (microseconds() + static_cast<long>(seed() % 1000)) * 1000; }

/// SplitMix64.
unsigned randomDevice() {
  static std::uint64_t draws = 0;
  std::uint64_t bits =
      (__atomic_add_fetch(&draws, 1, __ATOMIC_RELAXED) + (seed() << 32)) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<unsigned>(bits ^ (bits >> 31));
}

std::int64_t libcxxSystemClock() { return sinceEpoch(); }
std::int64_t libcxxSteadyClock() { return steadyClock(); }
unsigned libcxxRandomDevice() { return randomDevice(); }

extern "C" {
/// Set by a program that carries probes.
void (*leakproofFileListener)(int) = nullptr;
}

// The C++ libraries' file streams come through these too.
int descriptorOf(void* file) asm("fileno");
void* watchedOpen(const char* path, const char* mode) asm("fopen");
void* watchedOpen64(const char* path, const char* mode) asm("fopen64");

void* watchedOpen(const char* path, const char* mode) { return watchedOpen64(path, mode); }

void* watchedOpen64(const char* path, const char* mode) {
  void* file = reinterpret_cast<decltype(&watchedOpen64)>(dlsym(RTLD_NEXT, "fopen64"))(path, mode);
  if (!file || !leakproofFileListener) return file;
  for (const char* system : {"/dev/", "/etc/", "/proc/", "/sys/"})
    if (std::strncmp(path, system, std::strlen(system)) == 0) return file;
  leakproofFileListener(descriptorOf(file));
  return file;
}
