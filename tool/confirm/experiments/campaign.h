// All the trials of one run of `confirm`, in the order of their worth: the direct tests, the
// shuffled labels, the groups, the effects.
#pragma once

#include "checks/probes/plan.h"
#include "tool/confirm/evidence.h"
#include "tool/confirm/printed/inputs.h"
#include "tool/confirm/printed/printed_score.h"

namespace leakproof::confirm {

struct CampaignOptions {
  /// Whether to test the finding with this index in the analysis.
  std::function<bool(std::size_t)> wants;
  bool measuresEffects = true;
  DataOptions data;
  ScoreOptions score;
  /// The user has pointed to the data or to the printed score.
  bool isPrintedScoreAsked = false;
  Shard shard;
  /// Where the trials are kept as they finish, and taken up again from. May be empty.
  std::string stateFile;
  /// Of the program and its arguments.
  std::string identity;
  std::function<void(const std::string&)> progress;
};

/// Fills in the pipelines and findings of `evidence`. Throws std::runtime_error when the job cannot
/// be done at all.
void runCampaign(const Analysis& analysis, const probes::Plan& plan, Trials& trials,
                 const CampaignOptions& options, Evidence& evidence);

} // namespace leakproof::confirm
