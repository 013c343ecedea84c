// What is known of a program's hold-outs, as plain data.
#pragma once

#include "checks/analysis.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace leakproof::facts {

enum class Role : std::uint8_t { None, Train, Validation, Test };

inline bool isHeldOut(Role role) { return role >= Role::Validation; }

/// What gave rows their role, weakest first.
enum class Evidence : std::uint8_t {
  None,
  Hint, ///< The name of a parameter, a bound or a file. Helpers get both sides.
  Name, ///< The name of a variable or a field.
  Flow, ///< One side made a model, and the other met it.
  Comment,
};

struct Place {
  Span where;
  /// The qualified name of the function that holds it.
  std::string function;

  auto operator<=>(const Place&) const = default;
};

/// The calls that lead from the entry to a place, and then the place. Empty if it is not known.
using Path = std::vector<Place>;

struct Table {
  Path load;
  /// The file, if a literal names it.
  std::string name;
  bool isGenerated = false;
};

struct Side {
  /// Indexes Facts::tables.
  std::size_t table = 0;
  Role role = Role::None;
  Evidence evidence = Evidence::None;
  /// The variable or field that holds the rows, if one is named for them, and its first use.
  std::string variable;
  Path named;
  /// Where exact rows know them: the variables that hold just these rows, in the entry and in each
  /// function on the way to the split. Empty for a function that has none.
  std::vector<std::string> holders;
};

/// A statistic of many rows that was written back into rows.
struct Fit {
  enum Saw : std::uint8_t { TrainingRows, HeldOutRows, BothSides, OtherRows, UnknownRows };

  Path statistic;
  Path application;
  Saw saw = OtherRows;
  /// The model was trained on rows that it shaped.
  bool shapesTraining = false;
  /// Held-out rows that it shaped went into the model.
  bool shapesHeldOut = false;
  bool readsLabels = false;
  /// It is applied whether or not a branch lets it run, as one behind `if (!fitted)` is.
  bool isSkippable = false;
  /// It is behind a branch, and what is applied may be the same fit on the training rows.
  bool comesWithTrainingFit = false;
  /// It saw the training side of another hold-out alone, whose held-out rows it leaves untouched.
  bool isInsideOuterSplit = false;
  /// The same for the statistics of one step, such as a mean and a deviation. 0 if not known.
  std::size_t step = 0;
};

/// A place at which rows could no longer be followed.
struct Loss {
  Path path;
  /// Why, and what would settle it.
  std::string text;
};

/// How held-out rows came to be trained on.
enum class Overlap : std::uint8_t {
  None,
  Partial,   ///< The two sides were cut so that they share rows.
  Whole,     ///< The model was given the rows from which the held-out ones were cut.
  KeptModel, ///< One model goes on from fold to fold.
};

/// Rows that train a model, and rows that are set aside to score it.
struct HoldOut {
  Side training;
  Side heldOut;
  /// The program computes with the held-out rows. If not, they give no score.
  bool isUsed = false;
  bool isCrossValidated = false;
  /// Where the sides part. Two files have a place each, the held-out one first.
  std::vector<Path> split;
  Path trained;
  /// Where the held-out rows first meet the model.
  Path predicted;
  Path scored;
  /// Where scores on the held-out rows are compared, to keep the best.
  Path selection;
  /// A score on them is printed beside the word "test".
  bool isPrintedAsTest = false;
  /// Another part of the rows is scored too, and picks nothing.
  bool hasUntouchedRows = false;
  /// In the order in which they run.
  std::vector<Fit> fits;
  Overlap overlap = Overlap::None;
  /// Where copies of rows were made, before the sides parted.
  Path copied;
  /// Where a row's label became one of its features.
  Path labelInFeatures;
  /// Where overlapping windows of one series were put in random order, before the sides parted.
  Path shuffledWindows;
  /// Where a window took in values from after its own row.
  Path lookAhead;
  /// Those that either side went through.
  std::vector<Loss> losses;

  /// Indexes rows::Facts::evaluations, if the rows were followed exactly to a score.
  std::optional<std::size_t> evaluation;
  /// Further tables that the sides have columns of.
  std::vector<std::size_t> otherTables;
  /// Where the sides overlap in part: the cut of the training rows.
  Path trainingCut;
  /// Statistics whose rows were listed, and that are no leak unless `fits` says so.
  std::vector<Path> settled;
  /// The scores that `selection` compares were followed exactly.
  bool isSelectionExact = false;
  /// The sides are of one table, and nothing was seen to choose either's rows.
  bool isUncut = false;
  /// One side ends where the other starts, in one order of the rows.
  bool areAdjacent = false;
  /// Held-out rows meet the training rows themselves, and no weights were learned.
  bool isByNeighbours = false;
  /// Questions without an answer, on which a finding would have hung.
  std::vector<Gap> doubts;
};

struct Facts {
  /// The function that the analysis started from.
  Place entry;
  std::vector<Table> tables;
  std::vector<HoldOut> holdOuts;
  /// Sides and fits that belong to no hold-out, and every loss.
  std::vector<Side> loneSides;
  std::vector<Fit> loneFits;
  std::vector<Loss> losses;
  /// Statements that write over the cells of rows that are yet to be split, and so add none.
  std::vector<Path> rewrites;
  /// Variables are named for both sides, and their rows were not followed there.
  Path unfollowedSplit;
  /// Its functions or printed words speak of learning or of scores.
  bool isOfLearning = false;
  /// Some code was nested too deeply to be read.
  bool isCutShort = false;
  /// A comment has said that some variable holds no data.
  bool hasNonData = false;
  /// What exact rows could not read or did not finish.
  std::vector<Gap> gaps;
  /// The functions on the way to a split or a fault that are named for a kind of model.
  std::set<std::string> models;
};

} // namespace leakproof::facts
