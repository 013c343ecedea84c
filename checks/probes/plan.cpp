#include "checks/probes/plan.h"

#include "checks/probes/described.h"
#include "checks/probes/placer.h"
#include "checks/probes/scores.h"
#include "checks/probes/watches.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::probes {
namespace {

using namespace rows;

/// A `for` is a block that declares its variables and then loops.
bool isLoop(const ir::Node& node) {
  return node.op == ir::Op::Loop || (node.op == ir::Op::Block && node.index == ir::Implied &&
                                     std::ranges::any_of(node.parts, isLoop));
}

/// Before the innermost loop around each fault, or else its statement. A range that no held-out row
/// happens to widen has still read them.
std::vector<int> placeEntrances(const std::set<SiteId>& faults, const Evaluation& evaluation,
                                Editor& editor) {
  std::vector<int> entrances;
  for (const SiteId fault : faults) {
    std::vector<Seam> around = statementsAround(fault);
    for (const Seam& each : statementsOf(fault, evaluation))
      if (isLoop(each.statement())) around.push_back(each);
    entrances.push_back(editor.newProbe());
    // Any call counts, so that a mistake about the caller cannot refute a finding.
    if (around.empty() ||
        !editor.insert(around.back(), Turn::Mark,
                       fmt::format("::leakproof_probe::visitOnce({});", entrances.back())))
      return {};
  }
  return entrances;
}

/// Before the outermost loop of each training, or else its statement. What it calls may also serve
/// to predict, so here the caller counts.
std::vector<int> placeTrainers(const Evaluation& evaluation, Editor& editor) {
  std::set<SiteId> sites{evaluation.training};
  for (const Lesson& trainer : evaluation.trainers)
    if (trainer.readsLabels) sites.insert(trainer.site);
  std::vector<int> probes;
  std::vector<Seam> marked;
  for (const SiteId site : sites) {
    const std::vector<Seam> own = statementsOf(site, evaluation);
    if (own.empty()) return {};
    const Seam seam = *std::find_if(own.begin(), own.end() - 1,
                                    [](const Seam& each) { return isLoop(each.statement()); });
    if (std::ranges::count(marked, seam)) continue;
    marked.push_back(seam);
    probes.push_back(editor.newProbe());
    if (!editor.insert(seam, Turn::Mark,
                       fmt::format("::leakproof_probe::visitOnce({});",
                                   editor.guarded(probes.back(), seam.caller))))
      return {};
  }
  return probes;
}

int placeDecision(const Leak& leak, Editor& editor) {
  const Site& site = trace().sites[pathTo(leak.faults[0]).back()];
  const ir::Node& node = site.node->op == ir::Op::If ? site.node->parts[0] : *site.node;
  const bool isValue = node.op == ir::Op::Binary || (node.op == ir::Op::Model && node.type != 0) ||
                       &node != site.node;
  if (!isValue || !Editor::canWrap(node)) return 0;
  const int probe = editor.newProbe();
  editor.wrap(*site.unit, node,
              fmt::format("::leakproof_probe::decided({}, ", editor.guarded(probe, site.caller)));
  return probe;
}

/// A fit on all rows is blamed on the first score that it reaches.
bool sharesFit(const Finding& finding, const Facts& facts, const Evaluation& evaluation) {
  return finding.check.starts_with("fit-before") &&
         std::ranges::any_of(finding.leaks, [&](std::size_t leak) {
           return std::ranges::any_of(facts.leaks[leak].fits, [&](SummaryId id) {
             return evaluation.prediction.knows(id);
           });
         });
}

/// For a pipeline that was not followed as far as its score.
PipelineProbes withoutScore(const Analysis& analysis, std::size_t index) {
  PipelineProbes probes{.pipeline = index,
                        .isCrossValidated = analysis.pipelines[index].crossValidated};
  for (std::size_t i = 0; i < analysis.findings.size(); ++i)
    if (analysis.findings[i].pipeline == index)
      probes.findings.push_back({.finding = i, .isAlone = analysis.findings.size() == 1});
  return probes;
}

void placeAllWatches(const Analysis& analysis, const Units& units, bool withSpares, Editor& editor,
                     Plan& plan) {
  Watches watches(units, analysis.findings, editor, plan);
  for (PipelineProbes& probes : plan.pipelines)
    for (FindingProbes& each : probes.findings)
      if (const Finding& finding = analysis.findings[each.finding];
          finding.check.starts_with("fit-") && !each.isSpare &&
          (withSpares || !probes.score || finding.leaks.empty()))
        watches.place(finding, analysis.pipelines[probes.pipeline], each);
}

} // namespace

Plan placeProbes(const Analysis& analysis, const Units& units, const models::Catalog& catalog,
                 const PlanOptions& options) {
  using Extent = PlanOptions::Extent;
  Plan plan;
  Editor editor(options);
  std::map<const Facts*, Timeline> timelines;
  for (std::size_t index = 0; index < analysis.pipelines.size(); ++index) {
    const Pipeline& pipeline = analysis.pipelines[index];
    if (!pipeline.facts || options.extent == Extent::None) {
      plan.pipelines.push_back(withoutScore(analysis, index));
      continue;
    }
    const Timeline& timeline =
        timelines.try_emplace(pipeline.facts.get(), *pipeline.facts, catalog).first->second;
    const UsingStore inUse(*timeline.facts().store);
    PipelineProbes probes{.pipeline = index};
    const Evaluation& evaluation = timeline.facts().evaluations[placeScore(
        timeline.facts(), pipeline.evaluation, catalog, editor, probes)];
    probes.isCrossValidated = evaluation.isCrossValidated;
    probes.copiesRows = evaluation.copies != nullptr;
    probes.sharesRows = evaluation.overlaps && !probes.copiesRows && !isSeries(evaluation);
    probes.isModelKept =
        evaluation.folds &&
        (std::ranges::count(evaluation.trainers, evaluation.folds, &Lesson::staleIn) ||
         std::ranges::count(evaluation.others, evaluation.folds, &Lesson::staleIn));
    probes.isSeries = isSeries(evaluation);

    std::vector<Leaks> leaksOf;
    Leaks allLeaks;
    for (std::size_t i = 0; i < analysis.findings.size(); ++i) {
      const Finding& finding = analysis.findings[i];
      const bool isSpare = finding.pipeline != index;
      if (isSpare && (analysis.pipelines[finding.pipeline].facts != pipeline.facts ||
                      !sharesFit(finding, *pipeline.facts, evaluation)))
        continue;
      Leaks& leaks = leaksOf.emplace_back();
      std::set<SiteId> faults;
      for (const std::size_t leak : finding.leaks) {
        allLeaks.push_back(leaks.emplace_back(&pipeline.facts->leaks[leak]));
        faults.insert(leaks.back()->faults.begin(), leaks.back()->faults.end());
      }
      probes.findings.push_back({.finding = i,
                                 .isSpare = isSpare,
                                 .entrances = placeEntrances(faults, evaluation, editor)});
      if (!leaks.empty() && leaks[0]->check == "test-set-selection")
        probes.findings.back().decision = placeDecision(*leaks[0], editor);
    }
    if (!probes.findings.empty()) probes.trainers = placeTrainers(evaluation, editor);
    if (options.extent < Extent::NoTables) {
      Placer placer(timeline, evaluation, allLeaks, editor, plan);
      placer.placeOrigins(probes);
      if (!probes.heldOut) placer.placeSides(probes);
      for (std::size_t i = 0; i < leaksOf.size(); ++i)
        if (!leaksOf[i].empty() && !leaksOf[i][0]->fits.empty())
          placer.placeFit(leaksOf[i], probes.findings[i]);
    }
    const auto crossings = std::ranges::count_if(probes.findings, [&](const FindingProbes& each) {
      return analysis.findings[each.finding].check != "test-set-selection";
    });
    const bool hasUnfollowedLeak = std::ranges::any_of(analysis.findings, [&](const Finding& each) {
      return each.leaks.empty() && each.pipeline != index;
    });
    probes.readsFiles = probes.leaksWhileLoading || !probes.rows;
    for (std::size_t i = 0; i < leaksOf.size(); ++i) {
      probes.findings[i].isAlone = crossings == 1 && !hasUnfollowedLeak;
      probes.readsFiles |=
          !leaksOf[i].empty() && !leaksOf[i][0]->fits.empty() && !probes.findings[i].before;
    }
    plan.pipelines.push_back(std::move(probes));
  }
  if (options.extent < Extent::NoTables)
    placeAllWatches(analysis, units, options.extent == Extent::All, editor, plan);
  plan.sources = editor.sources();
  plan.readers = readersOf(catalog);
  plan.namesFields |= !plan.readers.empty();
  return plan;
}

} // namespace leakproof::probes
