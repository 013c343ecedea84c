// Gives leaks and evaluations their places in the source and their words.
#pragma once

#include "checks/analysis.h"
#include "checks/flow/facts/facts.h"

namespace leakproof::rules {

/// Where the site stands in the user's code.
Span spanOf(flow::SiteId site);

/// Whether its rows went through code that could not be read.
bool restsOnErrors(const flow::Evaluation& evaluation);

/// Asks every rule about every evaluation.
std::vector<flow::Leak> findLeaks(const flow::Facts& facts);

/// Adds the pipelines and findings of one entry. Its store must be in use.
void report(const std::shared_ptr<const flow::Facts>& facts, Analysis& analysis);

} // namespace leakproof::rules
