// A scratch repository with a cache of its own, as the working folder of one test.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

namespace leakproof::testing {

using Strings = std::vector<std::string>;

struct Output {
  int status = 0;
  std::string out;
  std::string err;

  /// "file:line check" for each finding, sorted.
  Strings findings() const;
};

class Workspace : public ::testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  static void put(const std::string& path, const std::string& text);
  static std::string contents(const std::string& path);
  /// Replaces the first `from` in a file.
  static void edit(const std::string& path, const std::string& from, const std::string& to);
  /// Writes a database in which each entry is "file flag ...".
  void putDatabase(const std::string& path, const Strings& entries) const;

  /// The files in the cache, sorted.
  std::vector<std::filesystem::path> cacheEntries() const;

  /// Runs a shell command with the built `leakproof` on the path.
  Output run(const std::string& command) const;

  bool hasLibcxx() const {
    return run("echo '#include <vector>' | clang++-19 -stdlib=libc++ -xc++ -E -o /dev/null -")
               .status == 0;
  }

  /// A program in four files: main.cpp, src/prepare.cpp, src/load.cpp and include/table.h. It
  /// scales all rows and then splits them, at `leakInPrepare`.
  static void putProgram(const std::string& folder = ".");
  static constexpr const char* leakInPrepare = "src/prepare.cpp:14 fit-before-split";
  /// The same program as one text.
  static std::string wholeProgram();

  std::string root;
  std::string cache;

private:
  std::filesystem::path home_;
  std::filesystem::path previous_;
};

} // namespace leakproof::testing
