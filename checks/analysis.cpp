#include "checks/analysis.h"

#include "checks/fix/fixes.h"
#include "checks/rules/doubts.h"
#include "checks/rules/findings.h"
#include "checks/rules/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace leakproof {
namespace {

void addGap(Analysis& analysis, Gap gap) {
  const auto known = std::ranges::find_if(analysis.gaps, [&](const Gap& each) {
    return each.where.file == gap.where.file && each.where.line == gap.where.line &&
           each.text == gap.text;
  });
  if (known == analysis.gaps.end())
    analysis.gaps.push_back(std::move(gap));
  else
    known->mayHidePipeline |= gap.mayHidePipeline;
}

void addGaps(const flow::Facts& facts, Analysis& analysis) {
  const flow::Trace& trace = flow::trace();
  const ir::Function& entry = *facts.entry.function;
  if (!facts.overBudget.empty())
    addGap(analysis,
           {{facts.entry.unit->files[entry.where.file], entry.where.line, entry.where.column},
            fmt::format("the analysis of '{}' stopped at its limit of {}; check the "
                        "pipeline from a smaller program, or leave this one out",
                        entry.name, facts.overBudget),
            true});
  for (const flow::Obstacle& obstacle : trace.obstacles)
    if (obstacle.touchesData)
      addGap(analysis, {rules::spanOf(obstacle.site),
                        obstacle.callee.empty()
                            ? "data goes into an expression with errors; make it compile"
                            : "data goes into a function whose body was not found; name the "
                              "file that defines it, or describe it in a model file",
                        true});

  // Clang drops a statement that it cannot parse, and a pipeline may go with it.
  if (!facts.evaluations.empty()) return;
  const bool learns = std::ranges::any_of(trace.summaries, [](const flow::Summary& summary) {
    return summary.kind == flow::SummaryKind::Training || summary.kind == flow::SummaryKind::Fit;
  });
  for (const flow::SiteId site : trace.unfollowed)
    if (const std::string& callee = trace.sites[site].node->name; learns && !callee.empty())
      addGap(analysis,
             {rules::spanOf(site),
              fmt::format("no pipeline was found, and rows go into '{}', which has no model",
                          callee)});
  const bool hasData = std::ranges::any_of(
      trace.sources, [](const flow::Source& source) { return source.site && !source.isGenerated; });
  for (flow::SiteId id = 1; id < trace.sites.size(); ++id) {
    const flow::Site& site = trace.sites[id];
    if (site.inModel || !site.function->hasErrors || (!hasData && site.function != &entry))
      continue;
    const ir::Location& where = site.function->where;
    addGap(analysis, {{site.unit->files[where.file], where.line, where.column},
                      fmt::format("'{}' has errors, and no pipeline was found in what could be "
                                  "read; make it compile",
                                  site.function->name),
                      true});
  }
}

} // namespace

Analysis analyse(const Units& units, const models::Catalog& catalog) {
  Analysis analysis;
  const flow::Program program(units);
  for (const flow::Definition& entry : program.entries()) {
    const auto facts =
        std::make_shared<flow::Facts>(flow::interpret(units, program, catalog, entry));
    const flow::UsingStore inUse(*facts->store);
    facts->leaks = rules::findLeaks(*facts);
    if (std::getenv("LEAKPROOF_DUMP_FACTS")) fmt::print(stderr, "{}", toString(*facts));
    rules::report(facts, analysis);
    addGaps(*facts, analysis);
    for (Gap& gap : rules::doubtsOf(*facts)) addGap(analysis, std::move(gap));
  }
  for (const auto& unit : units)
    for (const std::string& library : unit->unmodelled)
      if (!std::ranges::count(analysis.unmodelled, library)) analysis.unmodelled.push_back(library);
  std::ranges::sort(analysis.findings, {},
                    [](const Finding& each) { return std::tie(each.where, each.check); });
  fix::addFixes(analysis, program, catalog);
  return analysis;
}

const std::vector<Check>& allChecks() {
  static const std::vector<Check> checks = [] {
    std::vector<Check> all;
    for (const rules::Rule& rule : rules::allRules) all.push_back({rule.name, rule.summary});
    return all;
  }();
  return checks;
}

} // namespace leakproof
