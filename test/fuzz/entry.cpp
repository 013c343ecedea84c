// libFuzzer's way in. $LEAKPROOF_FUZZ_TARGET names the target.
#include "test/fuzz/targets.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const char* name = std::getenv("LEAKPROOF_FUZZ_TARGET");
  static const auto target = leakproof::fuzz::targets().at(name ? name : "");
  target({bytes, size});
  return 0;
}
