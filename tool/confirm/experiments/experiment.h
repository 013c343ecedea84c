// The direct test and the repair of one finding. Each kind of leak has its own.
#pragma once

#include "runtime/confirm/sequential.h"
#include "tool/confirm/experiments/subject.h"

#include <memory>
#include <optional>

namespace leakproof::confirm {

struct Observation {
  bool crosses = false;
  /// What was done and what showed, as a sentence.
  std::string text;
};

/// Both methods throw Unmeasurable rather than guess.
class Experiment {
public:
  Experiment(const Subject& subject, const probes::FindingProbes& probes)
      : subject(subject), probes(probes) {}
  virtual ~Experiment() = default;

  virtual Observation test() = 0;
  /// The scores on split number `trial`. Comes after `test`, on several threads at once,
  /// and only if runs are repeatable.
  virtual Pair measure(std::size_t trial) const = 0;

protected:
  Records run(const Orders& orders) const { return subject.trials().run(orders); }
  /// Only as far as `scoreOf` needs.
  Records runToScore(const Orders& orders) const { return run(subject.untilReported(orders)); }
  /// Only as far as this round of the first run, whose pairs it gives.
  Round runRound(const Orders& orders, std::size_t round) const;
  /// Throws if the two did not score the same rows.
  Pair scoresOf(const Records& leaky, const Records& closed) const;
  /// Of the held-out rounds. Throws if it is no number.
  double scoreOf(const Records& records) const {
    return scoreOf(subject.heldOutPart(subject.reported(records)));
  }
  double scoreOf(const Run& rounds) const;
  /// Whether held-out labels reach their own predictions, whatever the way.
  Observation testInfluenceOfLabels() const;
  /// Whether held-out rows reach each other's predictions. Any leak of rows would show in this, so
  /// it is tried only for a finding that is alone.
  std::optional<Observation> testInfluenceOfRows(const Site& site, std::size_t round) const;

  const Subject& subject;
  const probes::FindingProbes& probes;

private:
  std::optional<Observation> testFarLabels(const Indices& scored, std::size_t round) const;
};

using MakeExperiment = std::unique_ptr<Experiment>(const Subject&, const probes::FindingProbes&);
MakeExperiment fitOnAllRows, fitOnHeldOutRows, copiedRows, sharedRows, shuffledWindows,
    labelInFeatures, selection;

/// Null for a check that has none.
std::unique_ptr<Experiment> experimentFor(std::string_view check, const Subject& subject,
                                          const probes::FindingProbes& probes);

} // namespace leakproof::confirm
