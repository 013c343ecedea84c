// One pipeline of the running program: what the control run showed, and the changes that every
// experiment is made of.
#pragma once

#include "checks/probes/plan.h"
#include "leakproof/run.h"
#include "runtime/confirm/scoring.h"
#include "tool/confirm/experiments/trials.h"

namespace leakproof::confirm {

using probes::Point;

/// Some columns of each table of a point.
using Columns = std::vector<Indices>;

/// The tables of a point as the control run had them. One that had fewer or more rows than the
/// first is given no columns, and so is left alone.
struct Site {
  const Point* point = nullptr;
  const Tables* tables = nullptr;
  std::size_t rows = 0;
  Columns all, labels, features;

  explicit operator bool() const { return rows > 0; }
  int probe() const { return rows ? point->probe : 0; }
  /// One number for each row, equal where the labels are. Empty without labels.
  Numbers classes() const;
  /// The columns side by side, as `records` has them. No rows if the tables have another shape.
  Table gather(const Records& records, const Columns& columns) const;

  void move(Orders& orders, const Columns& columns, const Indices& rows,
            const Indices& sources) const;
  /// `values` has the columns side by side.
  void write(Orders& orders, const Columns& columns, const Indices& rows,
             const Table& values) const;
};

bool isEmpty(const Columns& columns);

/// Keeps the random numbers of one experiment apart from those of another.
enum class Stream : std::uint8_t { Shuffle, Rearrange, Change, Close };

class Subject {
public:
  Subject(Trials& trials, probes::PipelineProbes probes, const Records& control, bool picksBest);

  Trials& trials() const { return trials_; }
  const probes::PipelineProbes& probes() const { return probes_; }
  const Records& control() const { return control_; }
  const Scoring& scoring() const { return scoring_; }
  Random random(Stream stream, std::size_t trial) const;

  /// As the program compared them.
  std::vector<Run> rawRuns(const Records& records) const;
  std::vector<Run> runs(const Records& records) const;
  /// The run whose score the program reports. Throws Unmeasurable if there is none.
  Run reported(const Records& records) const;
  bool wasScored() const { return !rawRuns(control_).empty(); }

  /// Experiments on a cross-validation take its first folds as the held-out rows.
  std::size_t heldOutRounds() const;
  Run heldOutPart(Run run) const;
  /// The number of held-out rows over that of training rows.
  double overlap() const;

  /// Compares a second run on unchanged data with the control.
  void compareWith(const Records& repeated);
  bool isRepeatable() const { return isRepeatable_; }
  /// Throws Unmeasurable if a difference between two runs would mean nothing.
  void requireRepeatable() const;
  /// Whether the pairs come in the same order every time, which threads may prevent.
  bool keepsOrder() const { return keepsOrder_; }

  Site siteOf(const Point& point) const;

  /// Tries out where the labels can be shuffled. This or `assumeLabels` comes before all that
  /// follows, and this before the labels are shuffled for a score.
  void findLabels();
  /// Spares the direct tests a whole training, where the labels have a container of their own.
  bool assumeLabels();
  /// Where the scored labels are first whole. Throws Unmeasurable if that was not found.
  const Site& origin() const;
  Orders shuffleLabels(std::size_t trial) const;
  /// Deals the rows out anew, each to the place of one of its class. The same places are then held
  /// out, however the split is made. Throws Unmeasurable where that would not give a new split.
  Orders rearrange(std::size_t trial) const;

private:
  Site bareSiteOf(const Point& point) const;
  /// Each way in which the point may hold the labels, likeliest first.
  std::vector<Site> guessesAt(const Point& point) const;
  void addCopiesOfLabels(Site& site) const;
  Orders shuffle(const std::vector<Site>& sites, std::size_t trial) const;

  Trials& trials_;
  probes::PipelineProbes probes_;
  const Records& control_;
  bool picksBest_;
  Scoring scoring_;
  bool isRepeatable_ = false;
  bool keepsOrder_ = false;
  std::vector<Site> origins_;
  bool areLabelsTried_ = false;
  std::string labelProblem_;
};

/// Asks for the tables of every point of the pipeline.
void recordAll(const probes::PipelineProbes& probes, Orders& orders);

/// For each of `rows`, one of `among` with another class, where there is one.
Indices othersOf(const Indices& rows, const Indices& among, const Numbers& classes, Random& random);

/// The rows in which two tables differ; all of them if their shapes do.
Indices changedRows(const Table& first, const Table& second);

} // namespace leakproof::confirm
