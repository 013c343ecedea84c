#include "checks/probes/watches.h"

#include "checks/facts/facts.h"
#include "checks/probes/scope.h"
#include "checks/probes/shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace leakproof::probes {
namespace {

using ir::Op;

constexpr std::size_t mostPlaces = 12;

bool holds(const ir::Unit& unit, const ir::Location& outer, const Span& where) {
  return outer.line && unit.files[outer.file] == where.file && outer.begin <= where.begin &&
         where.begin < outer.end;
}

bool holds(const Seam& statement, const Span& where) {
  return holds(*statement.unit, statement.statement().where, where);
}

bool holdsAny(const Seam& statement, const std::vector<Span>& places) {
  return std::ranges::any_of(places, [&](const Span& each) { return holds(statement, each); });
}

/// Places in one function: one leads to a fit, and the others to the use of its rows.
struct Fork {
  Span fit;
  std::vector<Span> uses;
};

/// Nothing unless `call` leads to both a fit and `use`. A hold-out that is scored by several calls
/// of one function has its use in only one of them, which stands for the others.
std::optional<Fork> forkTowards(const Span& call, const facts::HoldOut& holdOut,
                                const facts::Path& use) {
  for (const facts::Fit& own : holdOut.fits) {
    const auto entered = std::ranges::find(own.statistic, call, &facts::Place::where);
    if (own.saw == facts::Fit::TrainingRows || entered == own.statistic.end()) continue;
    const std::span inside(entered + 1, own.statistic.end());
    for (const facts::Fit& each : holdOut.fits) {
      const facts::Path& fit = each.statistic;
      const auto [toFit, toUse] = std::ranges::mismatch(fit, use);
      if (toFit != fit.end() && toUse != use.end() && fit.size() > inside.size() &&
          fit.end() - toFit <= std::ssize(inside) &&
          std::ranges::equal(std::span(fit).last(inside.size()), inside))
        return Fork{toFit->where, {toUse->where}};
    }
  }
  return std::nullopt;
}

/// Towards the scoring, or else the training.
std::optional<Fork> forkWithin(const Span& call, const facts::HoldOut& holdOut, bool isToScoring) {
  if (!isToScoring) return forkTowards(call, holdOut, holdOut.trained);
  std::optional<Fork> scored = forkTowards(call, holdOut, holdOut.scored),
                      predicted = forkTowards(call, holdOut, holdOut.predicted);
  // The statement that compares may name only the predictions.
  if (scored && predicted && scored->fit == predicted->fit)
    scored->uses.push_back(predicted->uses[0]);
  return scored ? scored : predicted;
}

void forEachNode(const ir::Node& node, const std::function<void(const ir::Node&)>& visit) {
  visit(node);
  for (const ir::Node& part : node.parts) forEachNode(part, visit);
}

bool isCall(const ir::Node& node) {
  return node.op == Op::Call || node.op == Op::Construct || node.op == Op::Function;
}

/// The globals that the code names, and those of all that it calls.
void addGlobals(const ir::Node& code, const ir::Program& program, std::set<std::string>& called,
                std::set<std::string>& globals) {
  forEachNode(code, [&](const ir::Node& node) {
    if (node.op == Op::Global) globals.insert(node.name);
    if (!isCall(node) || !called.insert(node.name).second) return;
    if (const ir::Definition callee = program.function(node.name))
      addGlobals(callee.function->body, program, called, globals);
  });
}

} // namespace

std::vector<Seam> Watches::statementsAt(const Span& where) const {
  Seam seam;
  for (const auto& unit : units_)
    for (const ir::Function& function : unit->functions)
      if (holds(*unit, function.body.where, where) &&
          (!seam.function || function.body.where.begin > seam.function->body.where.begin))
        seam = {0, unit.get(), &function};
  std::vector<Seam> around;
  if (seam.function)
    forEachNode(seam.function->body, [&](const ir::Node& node) {
      if (node.op != Op::Block || node.index != ir::Braced) return;
      seam.block = &node;
      for (seam.index = 0; seam.index < node.parts.size(); ++seam.index)
        if (holds(seam, where)) return around.push_back(seam);
    });
  return around;
}

std::vector<Span> Watches::callsOf(const ir::Function& function) const {
  std::set<std::string> keys{function.key};
  for (const auto& unit : units_)
    for (const ir::Override& each : unit->overrides)
      if (each.target == function.key) keys.insert(each.method);
  std::vector<Span> calls;
  for (const auto& unit : units_)
    for (const ir::Function& caller : unit->functions)
      forEachNode(caller.body, [&](const ir::Node& node) {
        if (const ir::Location& at = node.where;
            isCall(node) && at.line && keys.contains(node.name))
          calls.push_back({unit->files[at.file], at.line, at.column, at.begin, at.end});
      });
  return calls;
}

int Watches::watch(const Seam& seam, const ir::Node& statement, Turn turn,
                   const std::string& condition) {
  if (!editor_.canReachTables(seam)) return 0;
  std::set<std::uint32_t> named;
  forEachNode(statement, [&](const ir::Node& node) {
    if (node.op == Op::Local || node.op == Op::Declare) named.insert(node.index);
  });
  // By name, so that an inner declaration hides an outer one. A null unit stands for an unused one.
  std::map<std::string, std::pair<const ir::Unit*, ir::TypeId>> roots;
  std::set<std::string> called, globals;
  addGlobals(statement, program_, called, globals);
  for (const std::string& key : globals)
    if (const ir::Definition global = program_.global(key); global && isInScope(key, global, seam))
      roots[nameOfGlobal(global)] = {global.unit, global.function->variables[0].type};
  const auto addLocal = [&](std::uint32_t index) {
    const ir::Variable& variable = seam.function->variables[index];
    const ir::Unit* unit = named.contains(index) ? seam.unit : nullptr;
    const ir::Type& type = seam.unit->types[variable.type];
    if (variable.name == "this") {
      if (seam.function->name != "a lambda")
        roots["(*this)"] = {unit,
                            type.kind == ir::TypeKind::Pointer ? type.element : variable.type};
    } else if (isIdentifier(variable.name)) {
      roots[variable.name] = {unit, variable.type};
    }
  };
  for (std::uint32_t index = 0; index < seam.function->parameters; ++index) addLocal(index);
  for (const ir::Node* each : declarationsAt(seam)) addLocal(each->index);

  Reading reading;
  for (const auto& [name, root] : roots)
    if (root.first && (isIdentifier(name) || name == "(*this)"))
      addReading(reading, name, *root.first, root.second);
  if (reading.tables.empty()) return 0;
  std::string code;
  for (const std::string& table : reading.tables) code += table + " ";
  const int probe = editor_.newProbe();
  editor_.insert(seam, turn,
                 pointInC(condition.empty() ? std::to_string(probe)
                                            : fmt::format("({} ? {} : 0)", condition, probe),
                          code));
  plan_.namesFields |= reading.namesFields;
  plan_.followsHeap |= reading.followsHeap;
  return probe;
}

std::vector<int> Watches::watchStep(std::vector<Span>& places, const Fit& fit) {
  // What a step is handed has its plainest form where it is called.
  std::vector<Seam> watched;
  std::vector<int> probes;
  for (std::size_t next = 0; next < std::min(places.size(), mostPlaces); ++next) {
    const std::vector<Seam> around = statementsAt(places[next]);
    const auto statement =
        std::ranges::find_if_not(around, [&](const Seam& each) { return holds(each, fit.where); });
    if (statement == around.end() || std::ranges::count(watched, *statement)) continue;
    watched.push_back(*statement);
    if (const int probe = watch(*statement, statement->statement(), Turn::Side, fit.condition))
      probes.push_back(probe);
    if (!holds(*statement->unit, statement->function->body.where, fit.where))
      std::ranges::copy(callsOf(*statement->function), std::back_inserter(places));
  }
  return probes;
}

void Watches::watchAround(const Fit& fit, const std::vector<Span>& steps, FindingProbes& probes) {
  std::vector<Seam> around = statementsAt(fit.where);
  std::erase_if(around, [&](const Seam& each) { return holdsAny(each, steps); });
  if (around.empty()) return;
  std::vector<Span> others;
  for (const Finding& each : findings_)
    if (!holds(around.back(), each.where)) others.push_back(each.where);
  const Seam& own =
      *std::ranges::find_if_not(around, [&](const Seam& each) { return holdsAny(each, others); });
  probes.watchBefore = watch(own, own.statement(), Turn::BeforeFit, fit.condition);
  probes.watchAfter = watch(own.next(), own.statement(), Turn::AfterFit, fit.condition);
}

void Watches::place(const Finding& finding, const Pipeline& pipeline, FindingProbes& probes) {
  const facts::HoldOut* holdOut = pipeline.holdOut.get();
  probes.areSidesLoadedApart = holdOut && holdOut->training.table != holdOut->heldOut.table;
  std::vector<Span> training, scoring;
  for (const Step& step : pipeline.steps)
    if (step.kind == StepKind::Train || step.kind == StepKind::Score)
      (step.kind == StepKind::Train ? training : scoring).push_back(step.where);
  const bool isOnTest = finding.check == "fit-on-test";
  // A model may have no training but a look at its rows when it predicts.
  const bool shapesScoring = isOnTest || training.empty();
  std::vector<Span>& shaped = shapesScoring ? scoring : training;

  const std::vector<Seam> flagged = statementsAt(finding.where);
  Fit fit{finding.where};
  // Outside a call that both fits and uses its rows, there is nothing to see.
  if (const std::optional<Fork> fork = holdOut && !flagged.empty()
                                           ? forkWithin(finding.where, *holdOut, shapesScoring)
                                           : std::nullopt)
    if (std::string condition = editor_.during(flagged.back()); !condition.empty()) {
      fit = {fork->fit, std::move(condition)};
      shaped = fork->uses;
    }
  (isOnTest ? probes.scoringWatches : probes.watches) = watchStep(shaped, fit);
  if (isOnTest) probes.watches = watchStep(training, {finding.where});

  const std::vector<Span>& steps = isOnTest ? training : shaped;
  if (!probes.isAlone) watchAround(fit, steps, probes);
  if (flagged.empty() || holdsAny(flagged.back(), steps)) return;
  if (const int entrance = editor_.newProbe();
      finding.leaks.empty() &&
      editor_.insert(flagged.back(), Turn::Mark,
                     fmt::format("::leakproof_probe::visitOnce({});", entrance)))
    probes.entrances = {entrance};
}

} // namespace leakproof::probes
