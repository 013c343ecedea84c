// Probes for a fit that need nothing of the analysis but places: the fit's and the training's.
#pragma once

#include "checks/probes/editor.h"

namespace leakproof::probes {

class Watches {
public:
  Watches(const Units& units, Editor& editor, Plan& plan)
      : units_(units), program_(units), editor_(editor), plan_(plan) {}

  void place(const Finding& finding, const Pipeline& pipeline, FindingProbes& probes);

private:
  /// Within the innermost function that has the place, outermost first.
  std::vector<Seam> statementsAt(const Span& where) const;
  std::vector<Span> callsOf(const ir::Function& function) const;
  /// Before the statements of a step, and before those that call them, which join `places`.
  std::vector<int> watchStep(std::vector<Span>& places, const Span& fit);
  /// Reads, in `seam`, the variables that `statement` names. 0 if none has numbers.
  int watch(const Seam& seam, const ir::Node& statement, Turn turn);

  const Units& units_;
  ir::Program program_;
  Editor& editor_;
  Plan& plan_;
};

} // namespace leakproof::probes
