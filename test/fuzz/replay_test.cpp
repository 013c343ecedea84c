#include "test/fuzz/targets.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace leakproof::fuzz {
namespace {

// A seed named bad-... once broke its reader, which must now refuse it.
TEST(Seeds, AreAcceptedWholeAndSurvivedInPart) {
  for (const auto& [name, target] : targets())
    for (const auto& seed : std::filesystem::directory_iterator(LEAKPROOF_SEEDS "/" + name)) {
      std::ifstream file(seed.path(), std::ios::binary);
      const std::string bytes(std::istreambuf_iterator<char>(file), {});
      EXPECT_NE(target(bytes), seed.path().filename().string().starts_with("bad-")) << seed.path();
      for (std::size_t size = 0; size < bytes.size(); size += 3) target(bytes.substr(0, size));
    }
}

} // namespace
} // namespace leakproof::fuzz
