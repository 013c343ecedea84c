// What the pass saw happen. It only grows, and the facts are drawn from it.
#pragma once

#include "checks/ir/ir.h"
#include "checks/lineage/rowsets.h"

#include <map>
#include <set>

namespace leakproof::lineage {

/// A node of the IR in one calling context. Sites are numbered as they are first reached.
struct Site {
  Id caller = 0;
  const ir::Node* node = nullptr;
  const ir::Unit* unit = nullptr;
  /// Null inside a library's model.
  const ir::Function* function = nullptr;
  /// The innermost loop around it.
  Id loop = 0;

  auto key() const { return std::tie(caller, node); }
};

struct Table {
  /// The loop that reads or draws its rows, or the call that loads them.
  Id site = 0;
  Id file = 0;
  std::string_view name;
  bool isGenerated = false;
  /// It stands for an open file, whose rows are other tables.
  bool isStream = false;
  /// It was read as bytes, so its lines are yet to be found.
  bool isBytes = false;

  /// Its name changes with a loop, so each iteration may read other rows.
  bool isOneOfSeveral = false;
  /// If it was found late: the object that holds it.
  Id object = 0;

  /// If its file has a name: the loop in the text that reads it. That reads the same rows at each
  /// call, as a loader does that is called once for each side.
  const ir::Node* reader = nullptr;

  auto key() const {
    return reader ? std::tuple(Id{}, Id{}, Id{}, reader, name)
                  : std::tuple(object ? 0 : site, file, object, reader, std::string_view());
  }
};

/// Something computed from many rows.
struct Statistic {
  enum Kind : std::uint8_t {
    Summary, ///< Of cells that no model has touched: what a fit is made of.
    Running, ///< The same, while its loop still runs.
    Tally,   ///< The rows only steered it.
    Model,
    Score,
    Candidate, ///< A score from an earlier iteration of the loop at `site`.
    Lost,      ///< No statistic: rows went through code that could not be followed.
    // Marks, for which see copies.h and columns.h.
    Thinned,
    Copied,
    Header,
    Column,
    Dropped,
  };
  Kind kind = Summary;
  Id rows = 0;
  /// Only a summary, a keyed tally, a candidate and a loss are told apart by their site.
  Id identity = 0;

  Id site = 0;
  /// The fits that had shaped its rows.
  Set fits;
  /// Of a thinned list: the rows were filed by their own cells.
  bool isFiltered = false;
  /// The innermost undecided branch around it.
  Id branch = 0;
  /// The same, of those that the code after it can be reached around.
  Id fork = 0;
  bool readsLabels = false;
  /// A tally with a count for each key, such as a word or a column.
  bool isKeyed() const { return kind == Tally && identity; }
  /// It is applied where that fork has ended, so something else must serve when it is skipped.
  bool outlivesFork = false;
  /// It was subtracted from rows or divided them, or a library applied it.
  bool scales = false;
  /// Rows other than its own have met it.
  bool meetsOthers = false;
  /// Some of its cells may be of any column.
  bool isWide = false;

  auto key() const { return std::tie(kind, rows, identity); }
};

/// Something that happened to a set of rows: where it first did, and which fits had shaped them.
struct Event {
  Id site = 0;
  Set fits;
};

/// A location that a model's training adds to.
struct Weights {
  Id update = 0;
  /// The innermost loops around its updates, its reads, and the places where it gets a value that
  /// owes nothing to its old one.
  std::set<Id> updatedIn, readIn, resetIn;
  /// The rows that it learned from.
  std::set<Id> rows;
};

struct Trace {
  enum Act : std::uint8_t {
    Used,      ///< Computed with. Copying is no use.
    Learned,   ///< Given to a library's trainer, or to a function that is named like one.
    Predicted, ///< The same, for a prediction.
    Folded,    ///< The same, for cross-validation.
    Scored,    ///< Compared with predictions.
    Handed,    ///< Given to code that could not be read.
    Consulted, ///< Met by other rows, as a neighbour is.
    Evaluated, ///< Given to a function that is named for a score.
    Paired,    ///< Each row met the others of the same set.
  };

  Pool<Site> sites;
  Pool<Table> tables;
  Pool<Statistic> statistics;
  std::map<std::pair<Id, Act>, Event> acts;
  /// Rows met the other rows, or a statistic of those.
  std::map<std::pair<Id, Id>, Event> meetings;
  /// Rows that met a model of their own, or were multiplied by a statistic of their own.
  std::set<Id> selfTaught;
  /// A summary was written into rows. The event's fits are the summaries that came with it.
  std::map<std::pair<Id, Id>, Event> applications;
  /// Where rows that had been through a model were folded. What else is folded there is no fit: it
  /// is an early pass, or a layer that may come first.
  std::set<Id> modelFolds;
  /// The folds that write to an element of a container.
  std::set<Id> keyedFolds;
  std::map<Id, Weights> weights;
  /// A candidate was compared with a later score.
  std::map<Id, Id> decisions;
  /// The loops that ask for a prediction for one row at a time.
  std::set<Id> predictionLoops;
  /// For each write to an element: whether it always changed a row that was there, and added none.
  std::map<Id, bool> rewrites;
  /// The sites that change or draw an order.
  std::set<Id> shuffles;
  /// The sites that add rows to a container which has them.
  std::set<Id> copying;
  /// The marks of the columns that a variable named for the label has held.
  std::set<Id> labelColumns;
  /// Why rows were lost at each site.
  std::map<Id, std::string> losses;
  /// Some code was nested too deeply to be read, or names both sides and was not reached.
  bool isCutShort = false;
  /// The roles that are named in code which came after the limit on work.
  std::set<Role> abandonedSides;
  /// The first use of a variable that is named for each role, whatever it held.
  std::map<Role, Id> namedSides;
  /// A function's name or a printed word speaks of learning or of a metric.
  bool speaksOfLearning = false;
  bool speaksOfScores = false;
  /// A function that was called is named for a fit.
  bool speaksOfFits = false;
  /// A comment says that some variable holds no data.
  bool hasNonData = false;
  /// Scores of these rows are printed beside the word for a role.
  std::map<Id, std::vector<Role>> claims;
};

} // namespace leakproof::lineage
