// Where the probes of `leakproof confirm` go, and what each can reach.
#pragma once

#include "checks/analysis.h"

#include <map>
#include <set>

namespace leakproof::probes {

enum class Content : std::uint8_t { Features, Labels, Mixed };

/// A container, or one field of its elements, that has cells for each row.
struct Part {
  std::string name;
  Content content = Content::Features;
};

/// A place between two statements. Its parts hold the same rows in the same order.
struct Point {
  /// 0 where none could be placed.
  int probe = 0;
  std::vector<Part> parts;

  explicit operator bool() const { return probe != 0; }
};

/// How a prediction is held against its label.
enum class Comparison : std::uint8_t { Equality, Difference, Sign, Unknown };

struct FindingProbes {
  /// Indexes Analysis::findings.
  std::size_t finding = 0;
  /// It was found in another pipeline, which stands for it unless that one cannot be scored.
  bool isSpare = false;
  /// The flagged code cannot run without passing one of these. Empty where that is not known.
  std::vector<int> entrances;
  /// For a fit: around the statements that make it, and where it first shows in rows.
  Point before, after, applied;
  /// The fit's statements leave no rows behind but those of `after`.
  bool isContained = false;
  /// Within a statement that also applies the fit: around those that only make it.
  Point learning, learned;
  /// For a fit that cannot be reached at its own statements: the first table that shows it, and
  /// whether the scored data set has no other rows there.
  Point fitted;
  bool isAllFitted = false;
  /// No other finding carries rows across the split, so what crosses anywhere is this one's doing.
  bool isAlone = false;
  /// The probes that see rows to which the fit has been applied.
  std::vector<int> showsIn;
  /// For a selection: reports the outcome of each comparison of scores.
  int decision = 0;
  /// For a fit: probes that only read, and are placed by the types of variables alone. They see
  /// what training is handed, and what the flagged statement names before it and after it.
  std::vector<int> watches;
  /// For a fit on the held-out rows: what the scoring is handed.
  std::vector<int> scoringWatches;
  int watchBefore = 0, watchAfter = 0;
  /// The two sides are not read by the same statement and call, so they may be in two files.
  bool areSidesLoadedApart = false;
};

struct PipelineProbes {
  /// Indexes Analysis::pipelines.
  std::size_t pipeline = 0;
  /// Reports truths with their predictions. The next few mark where runs, folds and rounds start.
  int score = 0;
  Comparison comparison = Comparison::Unknown;
  bool isCrossValidated = false;
  /// Training cannot run without passing one of these. Empty where that is not known.
  std::vector<int> trainers;
  /// Training is thought to get held-out rows; or copies of them, which were made before the split.
  bool sharesRows = false, copiesRows = false;
  /// The model goes on from one fold to the next.
  bool isModelKept = false;
  bool isSeries = false;
  /// The label is computed from several cells, none of which can be shuffled in its place.
  bool isLabelDerived = false;
  /// For each data set, the scored one first: the places where it may first have its labels.
  std::vector<std::vector<Point>> origins;
  /// The first place where the scored data set has both features and labels.
  Point rows;
  /// The same for the training rows, where they are loaded apart.
  Point otherRows;
  /// A leak has read the labels or copied the rows by the time that they are all loaded.
  bool leaksWhileLoading = false;
  /// The probes in the source come too late or not at all, so the input files are probed too.
  bool readsFiles = false;
  /// Rows that are to be copied are often sorted by class as they are read, which only a run shows.
  bool mayReadFiles() const { return readsFiles || copiesRows; }
  /// Each side's features as they were cut, and as the model gets them.
  Point trainingCut, training, heldOutCut, heldOut;
  Point heldOutLabels;
  /// The tables that the statements of training use, outermost first, and those that are used from
  /// there to the score. A run shows which is which side, should those above be wrong or missing.
  std::vector<Point> usedInTraining, usedLater;
  /// Where the sides overlap: the held-out rows once training is over.
  Point scored;
  /// Where the sides have no containers: the table that both are taken from by position.
  Point pool, poolAfterTraining;
  std::vector<FindingProbes> findings;
};

struct Plan {
  std::vector<PipelineProbes> pipelines;
  /// The text with the probes in it, by the file's path.
  std::map<std::string, std::string> sources;
  /// C++ that goes after the probes' header.
  std::string readers;
  /// A probe names a field, which may be private.
  bool namesFields = false;
  /// A probe asks how far a raw pointer is valid.
  bool followsHeap = false;
};

/// Each is a file's path and a line in it.
using Lines = std::set<std::pair<std::string, std::size_t>>;

struct PlanOptions {
  /// Lower numbers are taken.
  int firstProbe = 1;
  /// Each leaves out more: the watches of pipelines that have other probes; all probes that name
  /// the user's variables; all probes.
  enum class Extent : std::uint8_t { All, NoSpareWatches, NoTables, None } extent = Extent::All;
  /// Where those that name variables must not go.
  Lines barred;
};

Plan placeProbes(const Analysis& analysis, const Units& units, const models::Catalog& catalog,
                 const PlanOptions& options);

} // namespace leakproof::probes
