// A working folder with the fixtures and their data, in which `leakproof confirm` is run.
#pragma once

#include "test/checks/program/workspace.h"

#include <llvm/Support/JSON.h>

namespace leakproof::testing {

struct Confirmed : Output {
  /// "check verdict", and then "inflated" or "harmless" if that was measured.
  Strings verdicts;
  llvm::json::Object pipeline;

  double number(const char* key) const { return pipeline.getNumber(key).value_or(-1); }
  std::optional<bool> beatsChance() const { return pipeline.getBoolean("beats_chance"); }
};

class Confirm : public Workspace {
protected:
  void SetUp() override;

  Confirmed confirm(const std::string& arguments, const std::string& tool = "leakproof") const;
};

} // namespace leakproof::testing
