// Preloaded into each trial, so that whatever a program takes its seed from is the same every time.
// The clocks still advance, by a millisecond each time that a thread reads one. Timed waits use
// clock_gettime, which is left alone.
#include <cstdint>
#include <cstdlib>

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
