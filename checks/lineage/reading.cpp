#include "checks/lineage/reading.h"

#include "checks/lineage/columns.h"
#include "checks/lineage/copies.h"
#include "checks/lineage/fits.h"
#include "checks/lineage/overlap.h"
#include "checks/lineage/selection.h"
#include "checks/lineage/windows.h"

namespace leakproof::lineage {
namespace {

class Reader : Survey {
public:
  explicit Reader(const Domain& domain) : Survey(domain), all_(findSides()) {}

  facts::Facts read(ir::Definition entry) {
    facts_.entry = placeOf(*entry.unit, *entry.function, entry.function->where);
    for (const Sides& sides : all_) facts_.holdOuts.push_back(holdOutOf(sides));
    facts_.isCutShort = trace.isCutShort;
    for (const auto& [site, why] : trace.losses) facts_.losses.push_back({pathTo(site), why});
    for (const auto& [site, isRewrite] : trace.rewrites)
      if (isRewrite) facts_.rewrites.push_back(pathTo(site));
    if (all_.empty()) addLoneFacts();
    facts_.isOfLearning = trace.speaksOfLearning || trace.speaksOfScores;
    facts_.hasNonData = trace.hasNonData;
    return std::move(facts_);
  }

  Cuts cuts() const {
    Cuts cuts;
    for (const Sides& sides : all_)
      if (!shareTable(sides.training, sides.heldOut)) {
        cuts.hasTestFile |= isTestFile(*this, sides, all_) && firstMeeting(sides);
      } else if (!sides.areFolds()) {
        const bool isCut =
            cutOf(sides.heldOut, sides.training) || cutOf(sides.training, sides.heldOut);
        ++(isCut ? cuts.seen : cuts.missed);
      }
    return cuts;
  }

  /// The loops that read the terminal, and in which other rows are loaded or used.
  std::set<const ir::Node*> menus() const {
    std::set<const ir::Node*> found;
    for (Id id = 1; id < trace.tables.size(); ++id) {
      const Table& typed = trace.tables[id];
      if (!typed.site || !typed.file || typed.file >= id || trace.tables[typed.file].site) continue;
      bool hasOthers = std::ranges::any_of(trace.acts, [&](const auto& act) {
        return isInLoop(act.second.site, typed.site) && sets[act.first.first].table != id;
      });
      for (Id other = id + 1; other < trace.tables.size(); ++other)
        hasOthers |= isInLoop(trace.tables[other].site, typed.site);
      if (hasOthers) found.insert(trace.sites[typed.site].node);
    }
    return found;
  }

private:
  std::size_t tableOf(Id rows) {
    const auto [entry, isNew] = tables_.try_emplace(sets[rows].table, facts_.tables.size());
    if (const Table& table = trace.tables[sets[rows].table]; isNew)
      facts_.tables.push_back({pathTo(table.site), std::string(table.name), table.isGenerated});
    return entry->second;
  }

  facts::Side sideOf(Id side, Role role) {
    Id named = side;
    for (Id rows = side; rows < sets.size() && sets[named].evidence < Evidence::Name; ++rows)
      if (sets[rows].evidence >= Evidence::Name && isOf(rows, side)) named = rows;
    const RowSet& set = sets[named];
    if (set.evidence < Evidence::Name)
      return {tableOf(side), set.role == Role::None ? role : set.role,
              set.role == Role::None ? Evidence::Flow : set.evidence};
    return {tableOf(side), set.role, set.evidence, std::string(set.variable),
            pathTo(sets[set.named].site)};
  }

  /// Whether weights are added to in the loop, and never reset there.
  bool isUpdatedIn(Id loop) const {
    return std::ranges::any_of(trace.weights, [&](const auto& each) {
      return isInLoop(each.second.update, loop) && each.second.resetIn.empty();
    });
  }

  Id trainingOf(const Sides& sides) const {
    if (const Id call = firstAct(sides.training, {Trace::Folded, Trace::Learned})) return call;
    for (Id id = 1; id < trace.statistics.size(); ++id)
      if (const Statistic& each = trace.statistics[id];
          (each.kind == Statistic::Model || each.kind == Statistic::Score) &&
          isOf(each.rows, sides.training))
        return each.site;
    return 0;
  }

  facts::HoldOut holdOutOf(const Sides& sides) {
    facts::HoldOut holdOut{sideOf(sides.training, Role::Train), sideOf(sides.heldOut, Role::Test)};
    const Id meeting = firstMeeting(sides);
    const Id predicted =
        meeting ? meeting : firstAct(sides.heldOut, {Trace::Predicted, Trace::Handed});
    holdOut.isCrossValidated = isCrossValidated(sides, predicted);
    const Id cut = cutOf(sides.heldOut, sides.training);
    if (sides.areFolds())
      holdOut.split = {pathTo(firstAct(sides.training, {foldingOf(sides)}))};
    else if (shareTable(sides.training, sides.heldOut))
      holdOut.split = {pathTo(sets[cut ? cut : sides.heldOut].site)};
    else
      holdOut.split = {facts_.tables[holdOut.heldOut.table].load,
                       facts_.tables[holdOut.training.table].load};
    const Overlap overlap = overlapOf(*this, sides, loopOverFolds(sides, predicted));
    holdOut.overlap = overlap.kind;
    holdOut.areAdjacent = areAdjacent(*this, sides);
    holdOut.trained = pathTo(overlap.training ? overlap.training : trainingOf(sides));
    holdOut.predicted = pathTo(predicted);
    holdOut.scored = pathTo(firstAct(sides.heldOut, {Trace::Scored}));
    addSelection(*this, sides, all_, holdOut);
    holdOut.isByNeighbours = firstAct(sides.training, {Trace::Consulted, Trace::Paired}) &&
                             !isUpdatedIn(loopOverFolds(sides, predicted));
    holdOut.isUsed = isUsed(sides.heldOut);
    holdOut.fits = fitsOf(*this, sides, all_);
    holdOut.copied = pathTo(copiesBefore(*this, sides, all_));
    holdOut.lookAhead = pathTo(lookAheadBefore(*this, terms, sides));
    holdOut.labelInFeatures = pathTo(labelAmongFeatures(*this, sides));
    for (Id id = 1; id < trace.statistics.size(); ++id)
      if (const Statistic& loss = trace.statistics[id]; loss.kind == Statistic::Lost)
        if (firstAct(sides.training, {Trace::Used, Trace::Learned, Trace::Folded}, id) ||
            firstAct(sides.heldOut, {Trace::Used, Trace::Predicted}, id))
          holdOut.losses.push_back({pathTo(loss.site), trace.losses.at(loss.site)});
    holdOut.isUncut = shareTable(sides.training, sides.heldOut) && !sides.areFolds() && !cut &&
                      !cutOf(sides.training, sides.heldOut);
    return holdOut;
  }

  void addLoneFacts() {
    std::set<Role> followed;
    std::set<std::pair<Id, std::string_view>> shown;
    for (Id rows = 1; rows < sets.size(); ++rows) {
      const RowSet& set = sets[rows];
      if (!set.table) continue;
      if (!set.depth && firstAct(rows, {Trace::Used, Trace::Learned}) &&
          !trace.tables[set.table].isGenerated)
        tableOf(rows);
      if (set.named != rows || set.evidence < Evidence::Name) continue;
      followed.insert(set.role);
      if (shown.emplace(set.table, set.variable).second)
        facts_.loneSides.push_back(sideOf(rows, set.role));
    }
    Id last = 0;
    for (const auto& [key, event] : trace.applications)
      if (std::exchange(last, key.first) != key.first)
        facts_.loneFits.push_back({pathTo(trace.statistics[key.first].site), pathTo(event.site)});
    const auto heldOut = trace.namedSides.lower_bound(Role::Validation);
    if (trace.namedSides.contains(Role::Train) && heldOut != trace.namedSides.end() &&
        trace.speaksOfLearning &&
        (!followed.contains(Role::Train) || !followed.contains(heldOut->first)))
      facts_.unfollowedSplit = pathTo(heldOut->second);
  }

  std::vector<Sides> all_;
  facts::Facts facts_;
  std::map<Id, std::size_t> tables_;
};

} // namespace

Reading readingOf(const Domain& domain, ir::Definition entry) {
  Reader reader(domain);
  return {reader.read(entry), reader.cuts(), domain.trace.speaksOfFits, reader.menus()};
}

} // namespace leakproof::lineage
