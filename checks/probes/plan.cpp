#include "checks/probes/plan.h"

#include "checks/probes/scores.h"
#include "checks/probes/survey.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::probes {
namespace {

using namespace flow;

constexpr std::size_t mostOrigins = 3;

using Test = std::function<bool(const Holder&)>;

Holders those(const Holders& holders, const Test& test) {
  Holders kept;
  std::ranges::copy_if(holders, std::back_inserter(kept), test);
  return kept;
}

/// `leader` first, and those that have its rows in its order.
Holders inLineWith(const Holder& leader, const Holders& holders) {
  Holders kept = those(holders, [&](const Holder& each) {
    return each.order == leader.order && each.dataSet == leader.dataSet;
  });
  const auto first = std::ranges::find(kept, leader.name, &Holder::name);
  if (first != kept.end()) std::rotate(kept.begin(), first, first + 1);
  return kept;
}

bool hasLabels(const Holder& holder) { return holder.content != Content::Features; }

std::vector<SiteId> landmarksOf(const Evaluation& evaluation,
                                const std::vector<const Leak*>& leaks) {
  std::vector<SiteId> sites = evaluation.split;
  sites.insert(sites.end(), {evaluation.training, evaluation.score});
  for (const Leak* leak : leaks) sites.push_back(leak->faults[0]);
  return sites;
}

class Placer {
public:
  Placer(const Timeline& timeline, const Evaluation& evaluation, std::vector<const Leak*> leaks,
         Editor& editor, Plan& plan)
      : evaluation_(evaluation), leaks_(std::move(leaks)), editor_(editor), plan_(plan),
        rows_(*timeline.facts().rows),
        survey_(timeline, evaluation, landmarksOf(evaluation, leaks_), editor) {}

  void placeOrigins(PipelineProbes& probes);
  void placeSides(PipelineProbes& probes);
  void placeFit(const std::vector<const Leak*>& leaks, const Point& training,
                FindingProbes& probes);

private:
  bool hasFeatures(const Holder& holder) const {
    return holder.content != Content::Labels || isSeries(evaluation_);
  }
  Point place(const Seam& seam, Turn turn, const Holders& holders);
  Point placeAtFirst(Turn turn, const Test& leads, const Test& joins, bool mostShaped = false);
  Point placeTraining();
  Point placeScored();
  Point placePool();
  /// Around the statements from `first` to number `last` of its block.
  void placeAround(const Seam& first, std::size_t last, const std::vector<SummaryId>& fits,
                   FindingProbes& probes);
  /// The statements that hold the fault and not the split, outermost first.
  std::vector<Seam> statementsOf(SiteId fault) const;

  const Evaluation& evaluation_;
  std::vector<const Leak*> leaks_;
  Editor& editor_;
  Plan& plan_;
  RowOracle& rows_;
  Survey survey_;
  /// What shaped the tables that each probe reaches.
  std::map<int, Deps> shapedBy_;
};

Point Placer::place(const Seam& seam, Turn turn, const Holders& holders) {
  if (holders.empty()) return {};
  Point point{editor_.newProbe()};
  std::string code;
  for (const Holder& holder : holders) {
    point.parts.push_back({holder.name, holder.content});
    code += "leakproof_point.nextTable(); " + holder.code + " ";
    plan_.namesFields |= holder.namesFields;
    shapedBy_[point.probe] |= holder.cells.onlyLearned();
  }
  editor_.insert(seam, turn,
                 fmt::format(" {{ ::leakproof_probe::Point leakproof_point({}); if "
                             "(leakproof_point.hasOrders()) {{ {}}} }}",
                             editor_.guarded(point.probe, seam.caller), code));
  return point;
}

Point Placer::placeAtFirst(Turn turn, const Test& leads, const Test& joins, bool mostShaped) {
  // What is changed once the rows have been scored changes nothing.
  std::size_t scoring = SIZE_MAX;
  for (const Seam& statement : statementsAround(evaluation_.score))
    if (const Stop* stop = survey_.at(statement)) scoring = stop->time;
  const Stop* best = nullptr;
  const Holder* leader = nullptr;
  for (const Stop& stop : survey_.stops())
    for (const Holder& holder : stop.holders) {
      const bool isBetter =
          !leader || (mostShaped && holder.cells.learned().size() > leader->cells.learned().size());
      if (!isBetter || stop.time > scoring || !leads(holder)) continue;
      best = &stop;
      leader = &holder;
    }
  if (!leader) return {};
  return place(best->seam, turn, those(inLineWith(*leader, best->holders), joins));
}

std::vector<Seam> Placer::statementsOf(SiteId fault) const {
  std::vector<Seam> statements = statementsAround(fault);
  for (const SiteId other : {evaluation_.split[0], evaluation_.score}) {
    const std::vector<Seam> shared = statementsAround(other);
    std::erase_if(statements, [&](const Seam& each) { return std::ranges::count(shared, each); });
  }
  return statements;
}

void Placer::placeOrigins(PipelineProbes& probes) {
  // Labels that are shuffled after a leak has read them would hide that leak.
  std::size_t deadline = SIZE_MAX;
  for (const Leak* leak : leaks_)
    if (const auto around = statementsOf(leak->faults[0]);
        !around.empty() && (leak->readsLabels || leak->fits.empty()))
      if (const Stop* after = survey_.at(around[0].next()))
        deadline = std::min(deadline, after->time);

  std::size_t parting = SIZE_MAX;
  for (const Seam& statement : statementsAround(evaluation_.split[0]))
    if (const Stop* after = survey_.at(statement.next()); after && evaluation_.split.size() == 1)
      parting = after->time;

  for (const std::uint32_t table : survey_.tables()) {
    std::vector<Point> origins;
    std::set<std::string> tried;
    for (const Stop& stop : survey_.stops()) {
      if (origins.size() == mostOrigins || (!origins.empty() && stop.time >= deadline)) break;
      const Holders labels = those(
          stop.holders, [&](const Holder& each) { return each.table == table && hasLabels(each); });
      const auto fresh = std::ranges::find_if(
          labels, [&](const Holder& each) { return !tried.contains(each.name); });
      if (fresh == labels.end()) continue;
      // What is cut from an earlier candidate holds only some of the labels.
      if (!origins.empty() && stop.time >= parting) break;
      for (const Holder& each : labels) tried.insert(each.name);
      origins.push_back(place(stop.seam, Turn::Origin, inLineWith(*fresh, labels)));
    }
    if (!origins.empty() || table == survey_.tables()[0]) probes.origins.push_back(origins);
  }

  for (const Stop& stop : survey_.stops())
    for (const Holder& holder : stop.holders) {
      if (probes.rows || holder.table != survey_.tables()[0] || !hasLabels(holder)) continue;
      const Holders all = inLineWith(holder, stop.holders);
      if (std::ranges::any_of(all, [&](const Holder& each) { return hasFeatures(each); }))
        probes.rows = place(stop.seam, Turn::Rows, all);
    }
}

/// Before the outermost statement that trains, and neither splits nor fits.
Point Placer::placeTraining() {
  std::vector<Seam> earlier = statementsAround(evaluation_.split[0]);
  if (evaluation_.split[0] == evaluation_.training) earlier.clear();
  for (const Leak* leak : leaks_)
    if (!leak->fits.empty())
      std::ranges::copy(statementsAround(leak->faults[0]), std::back_inserter(earlier));
  for (const Seam& statement : statementsAround(evaluation_.training)) {
    const Stop* stop = std::ranges::count(earlier, statement) ? nullptr : survey_.at(statement);
    if (!stop) continue;
    const Holders side =
        those(stop->holders, [&](const Holder& each) { return survey_.isTraining(each); });
    const Holders used = those(side, [&](const Holder& each) { return isUsedIn(statement, each); });
    const auto leader =
        std::ranges::find_if(used, [&](const Holder& each) { return hasFeatures(each); });
    if (leader == used.end()) continue;
    return place(statement, Turn::Side, those(inLineWith(*leader, side), [&](const Holder& each) {
                   return isUsedIn(statement, each) || each.content == Content::Labels;
                 }));
  }
  if (evaluation_.overlaps) return {};
  const Test isTraining = [&](const Holder& each) { return survey_.isTraining(each); };
  return placeAtFirst(
      Turn::Side, [&](const Holder& each) { return hasFeatures(each) && isTraining(each); },
      isTraining, true);
}

/// After the outermost statement that trains and does not score.
Point Placer::placeScored() {
  const std::vector<Seam> scoring = statementsAround(evaluation_.score);
  for (const Seam& statement : statementsAround(evaluation_.training))
    if (const Stop* stop = survey_.at(statement.next());
        stop && !std::ranges::count(scoring, statement))
      return place(stop->seam, Turn::Side, those(stop->holders, [&](const Holder& each) {
                     return survey_.isHeldOut(each);
                   }));
  return {};
}

/// Before the outermost statement that trains on a table with the held-out rows in it.
Point Placer::placePool() {
  for (const Seam& statement : statementsAround(evaluation_.training)) {
    const Stop* stop = survey_.at(statement);
    const auto holds = [&](const Leak* leak) {
      return std::ranges::count(statementsAround(leak->faults[0]), statement) > 0;
    };
    if (!stop || std::ranges::any_of(leaks_, holds)) continue;
    const Holders used = those(stop->holders, [&](const Holder& each) {
      return isUsedIn(statement, each) &&
             rows_.compare(each.cells.onlyCells(), evaluation_.heldOut).share > 0.5;
    });
    for (const Holder& leader : used)
      if (hasFeatures(leader)) return place(statement, Turn::Side, inLineWith(leader, used));
  }
  return {};
}

void Placer::placeSides(PipelineProbes& probes) {
  const Test isHeldOut = [&](const Holder& each) { return survey_.isHeldOut(each); };
  const Test heldOutFeatures = [&](const Holder& each) {
    return hasFeatures(each) && isHeldOut(each);
  };
  const Test trainingFeatures = [&](const Holder& each) {
    return hasFeatures(each) && survey_.isTraining(each);
  };
  probes.training = placeTraining();
  if (evaluation_.overlaps) probes.scored = placeScored();
  probes.heldOut = placeAtFirst(Turn::Side, heldOutFeatures, isHeldOut, true);
  if (evaluation_.overlaps && !(probes.training && probes.heldOut)) probes.pool = placePool();
  probes.heldOutLabels = placeAtFirst(
      Turn::Cut,
      [&](const Holder& each) { return each.content == Content::Labels && isHeldOut(each); },
      isHeldOut);
  if (!probes.heldOutLabels)
    probes.heldOutLabels = placeAtFirst(
        Turn::Cut, [&](const Holder& each) { return hasLabels(each) && isHeldOut(each); },
        isHeldOut);

  probes.trainingCut = placeAtFirst(Turn::Cut, trainingFeatures, trainingFeatures);
  probes.heldOutCut = placeAtFirst(Turn::Cut, heldOutFeatures, heldOutFeatures);
}

/// Around the outermost statements that have the fit's rows in reach. A loader may load and fit.
void Placer::placeFit(const std::vector<const Leak*>& leaks, const Point& training,
                      FindingProbes& probes) {
  std::vector<SummaryId> fits;
  std::vector<std::vector<Seam>> faults;
  for (const Leak* leak : leaks) {
    fits.insert(fits.end(), leak->fits.begin(), leak->fits.end());
    for (const SiteId fault : leak->faults) faults.push_back(statementsOf(fault));
  }
  probes.showsInTraining =
      std::ranges::any_of(fits, [&](SummaryId id) { return shapedBy_[training.probe].knows(id); });
  for (std::size_t depth = 0; depth < faults[0].size() && !probes.before; ++depth) {
    Seam first = faults[0][depth];
    std::size_t last = first.index;
    for (const std::vector<Seam>& around : faults) {
      if (depth >= around.size() || around[depth].block != first.block ||
          around[depth].caller != first.caller)
        continue;
      first.index = std::min(first.index, around[depth].index);
      last = std::max(last, around[depth].index);
    }
    placeAround(first, last, fits, probes);
  }
}

void Placer::placeAround(const Seam& first, std::size_t last, const std::vector<SummaryId>& fits,
                         FindingProbes& probes) {
  const Stop* before = survey_.at(first);
  if (!before) return;
  Deps input;
  for (const SummaryId id : fits) input |= trace().summaries[id].input.onlyCells();
  const auto isInput = [&](const Holder& holder) {
    bool isUsed = false;
    for (Seam each = first; each.index <= last; ++each.index) isUsed |= isUsedIn(each, holder);
    return isUsed && rows_.compare(holder.cells.onlyCells(), input).share > 0.5 &&
           rows_.compare(holder.cells.onlyCells(), evaluation_.heldOut).share > 0.5;
  };
  const Holders inputs = those(before->holders, isInput);
  if (inputs.empty()) return;
  const auto features =
      std::ranges::find_if(inputs, [&](const Holder& each) { return hasFeatures(each); });
  const Holder& leader = features == inputs.end() ? inputs[0] : *features;
  const Holders changed = those(inLineWith(leader, before->holders), [&](const Holder& each) {
    return isInput(each) || each.content == Content::Labels;
  });
  probes.before = place(first, Turn::BeforeFit, changed);

  Seam end = first;
  end.index = last + 1;
  const Stop* after = survey_.at(end);
  if (after) {
    const auto isTouched = [&](const Holder& each) {
      const auto old = std::ranges::find(before->holders, each.name, &Holder::name);
      return old == before->holders.end() || old->cells != each.cells || knowsAny(each, fits) ||
             std::ranges::count(changed, each.name, &Holder::name);
    };
    const Holders touched = those(after->holders, isTouched);
    const Holders inLine = inLineWith(leader, touched);
    probes.after = place(end, Turn::AfterFit, inLine);
    probes.isContained = !inLine.empty() && inLine.size() == touched.size();
  }
  for (const Stop& stop : survey_.stops()) {
    if (stop.time < (after ? after->time : before->time)) continue;
    const Holders fitted = those(inLineWith(leader, stop.holders),
                                 [&](const Holder& each) { return knowsAny(each, fits); });

    if (!fitted.empty() && !probes.applied) probes.applied = place(stop.seam, Turn::Cut, fitted);
  }
}

/// Before the innermost statement of each fault.
std::vector<int> placeEntrances(const std::vector<const Leak*>& leaks, Editor& editor) {
  std::vector<int> entrances;
  for (const Leak* leak : leaks)
    for (const SiteId fault : leak->faults) {
      const std::vector<Seam> around = statementsAround(fault);
      entrances.push_back(editor.newProbe());
      // Any call counts, so that a mistake about the caller cannot refute a finding.
      if (around.empty() ||
          !editor.insert(around.back(), Turn::Mark,
                         fmt::format("::leakproof_probe::visitOnce({});", entrances.back())))
        return {};
    }
  return entrances;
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

} // namespace

Plan placeProbes(const Analysis& analysis, const models::Catalog& catalog,
                 const PlanOptions& options) {
  Plan plan;
  Editor editor(options.firstProbe);
  std::map<const Facts*, Timeline> timelines;
  for (std::size_t index = 0; index < analysis.pipelines.size(); ++index) {
    const Pipeline& pipeline = analysis.pipelines[index];
    if (!pipeline.facts) {
      plan.pipelines.push_back({.pipeline = index});
      continue;
    }
    const Timeline& timeline =
        timelines.try_emplace(pipeline.facts.get(), *pipeline.facts, catalog).first->second;
    const UsingStore inUse(*timeline.facts().store);
    PipelineProbes probes{.pipeline = index};
    const Evaluation& evaluation = timeline.facts().evaluations[placeScore(
        timeline.facts(), pipeline.evaluation, catalog, editor, probes)];
    probes.isCrossValidated = evaluation.isCrossValidated;
    probes.isSeries = isSeries(evaluation);

    std::vector<std::vector<const Leak*>> leaksOf;
    std::vector<const Leak*> allLeaks;
    for (std::size_t i = 0; i < analysis.findings.size(); ++i) {
      if (analysis.findings[i].pipeline != index) continue;
      std::vector<const Leak*>& leaks = leaksOf.emplace_back();
      for (const std::size_t leak : analysis.findings[i].leaks)
        allLeaks.push_back(leaks.emplace_back(&pipeline.facts->leaks[leak]));
      probes.findings.push_back({.finding = i, .entrances = placeEntrances(leaks, editor)});
      if (!leaks.empty() && leaks[0]->check == "test-set-selection")
        probes.findings.back().decision = placeDecision(*leaks[0], editor);
    }
    if (options.withTables) {
      Placer placer(timeline, evaluation, allLeaks, editor, plan);
      placer.placeOrigins(probes);
      if (!probes.heldOut) placer.placeSides(probes);
      for (std::size_t i = 0; i < leaksOf.size(); ++i)
        if (!leaksOf[i].empty() && !leaksOf[i][0]->fits.empty())
          placer.placeFit(leaksOf[i], probes.training, probes.findings[i]);
    }
    plan.pipelines.push_back(std::move(probes));
  }
  plan.sources = editor.sources();
  return plan;
}

} // namespace leakproof::probes
