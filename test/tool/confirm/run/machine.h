// A user's files for the sandbox's tests: a home, a folder for temporary files and a project.
#pragma once

#include "tool/confirm/run/sandbox.h"
#include "tool/confirm/run/system.h"
#include "tool/confirm/run/tree.h"

#include <gtest/gtest.h>

namespace leakproof::sandbox {

class Machine : public testing::TestWithParam<Isolation> {
protected:
  Machine();
  ~Machine() override;

  /// Made at first use, under the test's isolation, from `options`.
  Sandbox& sandbox();
  /// Runs the program in fixtures/subject.cpp.
  Outcome run(std::vector<std::string> steps, Job job = {});
  Outcome runShell(const std::string& script);

  /// Writes a file, by default in the project.
  void put(const std::string& path, const std::string& text) const;
  /// Changes with any of the user's files.
  std::map<std::string, std::string> snapshot() const;
  /// Set until the end of the test.
  void setVariable(const std::string& name, const std::string& value);

  /// Under /tmp; it holds the next three.
  const std::string base;
  const std::string home;
  const std::string temporary;
  std::string project;
  /// In neither /tmp nor the home.
  const std::string elsewhere;
  SandboxOptions options;
  std::unique_ptr<Sandbox> instance;

private:
  std::vector<std::pair<std::string, std::string>> variables_ = variables();
};

Program subject();
std::string isolationName(const testing::TestParamInfo<Isolation>& info);
testing::AssertionResult contains(const std::string& text, const std::string& part);
testing::AssertionResult succeeded(const Outcome& outcome);

template <typename Value>
std::string errorOf(llvm::Expected<Value> result) {
  return result ? "no error" : llvm::toString(result.takeError());
}

} // namespace leakproof::sandbox
