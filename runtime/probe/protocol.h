// What a trial and leakproof say to each other: runs of doubles, each `kind, probe, length` and
// then that many numbers.
#pragma once

namespace leakproof_probe {

/// Orders hold for every visit of a probe, and only for a table with the stated number of rows.
enum class Order : unsigned char {
  /// Report the tables at the first visit.
  Record,
  /// `table, rows, k, k columns`, then pairs of a row and the row whose cells it takes.
  Move,
  /// `table, rows, k, k columns`, then runs of a row and its k new cells.
  Write,
  /// End the program once every Record has been served.
  Stop,
  /// `n`: end the program once the probe has reported n pairs, or n outcomes.
  StopAfter,
};

enum class Record : unsigned char {
  /// `table, rows, columns`, a CellKind for each column, then the cells row by row.
  Table,
  /// Pairs of a truth and its prediction.
  Scores,
  /// The probe was passed. A decision adds its outcome.
  Visit,
  /// The hash of a text that was scored, and its first bytes.
  Name,
};

/// A text, or a whole map or set, stands as its hash, and can only be replaced by one of a table
/// that the trial has changed.
enum class CellKind : unsigned char { Real, Whole, Text };

/// What to add to a score's probe for those that go with it.
enum : unsigned char {
  RunStarts = 1,
  RoundStarts,
  /// The sides of folds that are made inside the probe.
  TrainingSide,
  HeldOutSide,
  /// Only where a fold has several rounds.
  FoldStarts,
  /// A library picks the best of the runs that follow.
  SearchStarts,
};

/// The probes that the user places by hand, of which a score's takes three numbers; and one for
/// each of the first text files that the program reads.
enum : unsigned char { ManualLabels = 1, ManualScore = 2, FirstFile = 5, FirstPlacedProbe = 9 };

/// Any order for it has the blocks of the heap followed.
constexpr int HeapProbe = (1 << 14) - 1; // NOLINT(readability-identifier-naming): as those above

} // namespace leakproof_probe
