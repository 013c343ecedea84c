// Probes for a fit that need nothing of the analysis but places: the fit's and the training's.
#pragma once

#include "checks/probes/editor.h"

namespace leakproof::probes {

class Watches {
public:
  Watches(const Units& units, const std::vector<Finding>& findings, Editor& editor, Plan& plan)
      : units_(units), findings_(findings), program_(units), editor_(editor), plan_(plan) {}

  void place(const Finding& finding, const Pipeline& pipeline, FindingProbes& probes);

private:
  /// A place that leads to a fit. Probes near it answer only on `condition`, if there is one.
  struct Fit {
    Span where;
    std::string condition;
  };

  /// Within the innermost function that has the place, outermost first.
  std::vector<Seam> statementsAt(const Span& where) const;
  std::vector<Span> callsOf(const ir::Function& function) const;
  /// Before the statements of a step, and before those that call them, which join `places`.
  std::vector<int> watchStep(std::vector<Span>& places, const Fit& fit);
  /// Around the outermost statement that has the fit and none of `steps`; if there is such a one,
  /// also no other finding.
  void watchAround(const Fit& fit, const std::vector<Span>& steps, FindingProbes& probes);
  /// Reads, in `seam`, the variables that `statement` names. 0 if none has numbers.
  int watch(const Seam& seam, const ir::Node& statement, Turn turn, const std::string& condition);

  const Units& units_;
  const std::vector<Finding>& findings_;
  ir::Program program_;
  Editor& editor_;
  Plan& plan_;
};

} // namespace leakproof::probes
