// Which finding is which, across edits: for baselines and fingerprints.
#pragma once

#include "tool/output/sources.h"

namespace leakproof::tool::output {

/// It holds no line number, and all of it is valid UTF-8.
struct Identity {
  /// Relative to the repository.
  std::string file;
  std::string function;
  std::string check;
  std::string code;

  auto operator<=>(const Identity&) const = default;
};

Identity identityOf(const Finding& finding, const std::string& root, Sources& sources);
Identity identityOf(const Pipeline& pipeline, const std::string& root);
Identity identityOf(const Gap& gap, const std::string& root);

/// Hands out fingerprints. Twins are told apart by their order.
class Fingerprints {
public:
  std::string next(const Identity& identity);

private:
  std::map<Identity, unsigned> seen_;
};

} // namespace leakproof::tool::output
