// Which of several tables trains the model. It follows mentions through the whole program, so it
// needs nothing of the analysis but the place of the training.
#pragma once

#include "checks/analysis.h"
#include "checks/fix/dealing.h"

namespace leakproof::fix {

/// Every function that an entry can reach.
std::vector<ir::Definition> functionsOf(const ir::Program& program);

/// A table as it is just after a node has run: a side, or else the node's own value.
struct Candidate {
  const ir::Node* node = nullptr;
  std::optional<Side> side;
};

/// The one candidate that reaches the pipeline's training. Nothing if none or several may.
std::optional<std::size_t> trainedOn(const Code& code, const Pipeline& pipeline,
                                     const std::vector<Candidate>& candidates);

} // namespace leakproof::fix
