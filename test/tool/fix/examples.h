// Programs made of a few statements around docs/checks/examples.h, with data to run on.
#pragma once

#include "test/checks/program/workspace.h"

namespace leakproof::testing {

class Examples : public Workspace {
protected:
  void SetUp() override;

  /// The statements as a program. The first of them is on line 3.
  static std::string programOf(const std::string& statements);
  /// The text of each block of a page that is fenced as `language`.
  static Strings blocksOf(const std::string& page, const std::string& language);
  /// Compiles the programs, as one to save time, and expects each to print finite scores.
  void expectToRun(const Strings& programs, const std::string& flags = "") const;
};

} // namespace leakproof::testing
