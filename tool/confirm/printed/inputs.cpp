#include "tool/confirm/printed/inputs.h"

#include "tool/confirm/experiments/subject.h"
#include "tool/confirm/printed/chance.h"
#include "tool/confirm/printed/literals.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <cmath>
#include <regex>

namespace leakproof::confirm {
namespace {

constexpr std::size_t mostTriedColumns = 8, triesOfAColumn = 2;
/// A less likely column must cost the score so much more, which noise seldom does.
constexpr double clearMargin = 0.5;
/// How far a class's share of the held-out rows may be from its share of all.
constexpr double slackOfAShare = 0.05;
/// In standard deviations. A smaller one may halve by luck.
constexpr double clearLead = 3;

/// The likeliest first: one that is called so, the last, the first, and so on inwards.
Indices possibleLabels(const DataFile& file, Metric metric) {
  static const std::regex named("label|target|class|outcome|y", std::regex::icase);
  Indices columns = upTo(file.columns());
  for (std::size_t& each : columns) each = each % 2 ? each / 2 : file.columns() - 1 - each / 2;
  const auto called = std::ranges::find_if(
      columns, [&](std::size_t each) { return std::regex_match(file.headerOf(each), named); });
  if (called != columns.end()) std::rotate(columns.begin(), called, called + 1);
  Indices possible;
  for (const std::size_t column : columns) {
    const auto values = static_cast<double>(countsIn(file, column).size());
    const bool isFew = values <= 2 * std::sqrt(static_cast<double>(file.rows()));
    if (values > 1 && (metric > Metric::Auc || isFew)) possible.push_back(column);
    if (possible.size() == mostTriedColumns) break;
  }
  return possible;
}

} // namespace

Indices columnsNamed(const DataFiles& files, const std::string& name) {
  Indices columns;
  for (const DataFile& file : files) columns.push_back(file.columnNamed(name));
  return columns;
}

const DataFiles& Inputs::files() {
  if (!options_.files.empty()) return options_.files;
  if (!found_)
    found_ = trials_.inputs().empty() ? tableInSources(trials_.sources())
                                      : longestAndAlike(tablesAmong(trials_.inputs()));
  return *found_;
}

DataFiles Inputs::filesOfAnySide() {
  DataFiles all = files();
  if (all.empty()) return all;
  const std::size_t width = all[0].columns();
  for (DataFile& table : tablesAmong(trials_.inputs(), 0))
    if (table.columns() > 1 && table.columns() + 1 >= width && table.columns() <= width + 1 &&
        llvm::none_of(all, [&](const DataFile& each) {
          return llvm::sys::fs::equivalent(each.path(), table.path());
        }))
      all.push_back(std::move(table));
  return all;
}

const DataSet* Inputs::labelFiles(const Scorer& scorer) {
  if (!ofLabels_ && options_.files.empty() && !isLabelNamed() && options_.group.empty())
    ofLabels_ = findLabelFiles(scorer);
  return ofLabels_ ? &*ofLabels_ : nullptr;
}

Indices Inputs::labels() {
  return data_            ? data_->labels()
         : isLabelNamed() ? columnsNamed(files(), options_.label)
                          : Indices();
}

const DataSet& Inputs::data(const Scorer& scorer) {
  if (data_) return *data_;
  if (const DataSet* apart = labelFiles(scorer)) return *apart;
  if (files().empty())
    throw Unmeasurable("the program was not seen to read a text table; name it with --data, and "
                       "its label's column with --label");
  return data_.emplace(files(),
                       isLabelNamed() ? labels() : Indices(files().size(), findLabel(scorer)));
}

bool Inputs::takesTheLead(const DataSet& data, const Scorer& scorer, bool mustMoveTruths) {
  const Trial trial = trials_.runOn(data.shuffled(trials_.random(Stream::Change, 0)));
  if (const Subject* subject = scorer.probed) {
    const Run old = subject->reported(subject->control()), fresh = subject->reported(trial.records);
    const double lead = subject->scoring().excess(old, data.outputs()).z;
    return lead > clearLead && 2 * subject->scoring().excess(fresh, data.outputs()).z < lead &&
           !(mustMoveTruths && isSame(pooled(old).truth, pooled(fresh).truth));
  }
  const std::optional<Chance> chance = boundFor(trials_, data, scorer);
  return chance && chance->lead(scorer.score, chance->limit) > 0 &&
         2 * chance->lead(scorer.read(trial), chance->level) <
             chance->lead(scorer.score, chance->level);
}

/// They are as long as a table of features, and narrower. If they are as wide, only probes can tell
/// which of the two has the truths.
std::optional<DataSet> Inputs::findLabelFiles(const Scorer& scorer) {
  const DataFiles tables = tablesAmong(trials_.inputs());
  DataFiles narrower, twins;
  for (const DataFile& file : tables)
    for (const DataFile& other : tables) {
      if (&other == &file || other.rows() != file.rows() || other.columns() < file.columns())
        continue;
      (other.columns() > file.columns() ? narrower : twins).push_back(file);
      break;
    }
  std::vector<DataFiles> choices;
  if (!narrower.empty() &&
      llvm::all_equal(llvm::map_range(narrower, std::mem_fn(&DataFile::columns))))
    choices = {narrower};
  else if (tables.size() == 2 && scorer.probed && scorer.probed->keepsOrder())
    for (const DataFile& file : llvm::reverse(twins)) choices.push_back({file});
  for (const DataFiles& files : choices) try {
      if (DataSet data = DataSet::ofLabels(files); takesTheLead(data, scorer, narrower.empty()))
        return data;
    } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): a column may still be the label
    }
  return std::nullopt;
}

/// Those whose shuffling shows in the truths. A split by class may hide it, and then all are kept.
Indices Inputs::movingTruths(Indices columns, const Subject& subject) {
  const Round control = pooled(subject.reported(subject.control()));
  Indices moving = columns;
  std::erase_if(moving, [&](std::size_t column) {
    try {
      const DataSet data(files(), Indices(files().size(), column));
      const Round changed = pooled(subject.reported(
          trials_.runOn(data.shuffled(trials_.random(Stream::Change, 0))).records));
      return isSame(changed.truth, control.truth);
    } catch (const Unmeasurable&) {
      return true;
    }
  });
  return moving.empty() && subject.scoring().task() == Task::Classification ? columns : moving;
}

/// Shuffling the label takes all of the score's lead, and shuffling a feature seldom does.
std::size_t Inputs::findLabel(const Scorer& scorer) {
  const auto lost = [&] {
    return Unmeasurable("the label's column in " + files()[0].path() +
                        " could not be told; name it with --label");
  };
  if (std::ranges::min(files(), {}, &DataFile::columns).columns() < files()[0].columns())
    throw lost();
  Indices columns = possibleLabels(files()[0], scorer.metric);
  if (columns.size() > 1 && scorer.probed && scorer.probed->keepsOrder())
    columns = movingTruths(std::move(columns), *scorer.probed);
  // A table in the source may be no data at all, so the score must be seen to need it.
  const bool isData = !files()[0].isSource();
  if (columns.size() == 1 && isData) return columns[0];
  if (scorer.metric == Metric::Other) throw lost();
  const Chance order{.isError = scorer.metric >= Metric::Rmse};
  // An error in the label's own units doubles with it, however weak the model is.
  for (const std::size_t column : columns)
    if (order.isError && boundFor(trials_, {files(), Indices(files().size(), column)}, scorer))
      return column;
  std::optional<std::size_t> best;
  double worst = scorer.score;
  for (const std::size_t column : columns) try {
      const DataSet data(files(), Indices(files().size(), column));
      double score = 0;
      for (std::size_t trial = 0; trial < triesOfAColumn; ++trial)
        score += scorer.read(trials_.runOn(data.shuffled(trials_.random(Stream::Change, trial)))) /
                 triesOfAColumn;
      if (order.lead(worst, score) <= clearMargin * order.lead(scorer.score, worst)) continue;
      std::tie(best, worst) = std::pair(column, score);
      // An error may be in other units than the column, so it has no such mark.
      const std::optional<Chance> chance = data.chanceIn(scorer.metric, data.rows());
      if (chance && !order.isError && scorer.score > chance->limit &&
          4 * (score - chance->level) < scorer.score - chance->level)
        break;
    } catch (const Unmeasurable&) { // NOLINT(bugprone-empty-catch): the other columns may tell
    }
  // A model that has learned nothing loses nothing, and scores the share of one class.
  for (const std::size_t column : columns)
    if (!best && isData && scorer.metric == Metric::Accuracy &&
        std::abs(DataSet(files(), Indices(files().size(), column)).constantScore(scorer.metric) -
                 scorer.score) <= slackOfAShare)
      best = column;
  if (!best) throw lost();
  return *best;
}

} // namespace leakproof::confirm
