/// A report as a list of blocks, which renders as text, Markdown, HTML or JSON.
///
/// Every string is plain text, never markup. Rendering escapes it for the format, and replaces
/// control characters and bytes that are not UTF-8.
#pragma once

#include "leakproof/metrics.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace leakproof::report {

/// Colours a piece of an HTML page. The words must carry the meaning without it.
enum class Tone { Plain, Good, Warning, Bad };

struct Heading {
  std::string text;
  /// 1 for a section, 2 for a part of one.
  int level = 1;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::Plain;
};

struct List {
  std::vector<std::string> items;
};

struct Cell {
  Cell(std::string words = {}, Tone colour = Tone::Plain) : text(std::move(words)), tone(colour) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  Tone tone = Tone::Plain;
  /// The number behind the text: aligned right, and written in full in JSON.
  std::optional<double> value;
};

/// A cell that shows `value` to three decimals, or as suits its size when it is far from 1.
Cell number(double value);
/// A cell that shows a count or a sum of weights.
Cell count(double value);

/// Every row has one cell per column.
struct Table {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// A few headline values, side by side.
struct Figures {
  struct Figure {
    std::string label;
    Cell value;
  };
  std::vector<Figure> figures;
};

/// Lines of source. Several in a row read as the steps of a path.
struct Excerpt {
  /// What happens here, such as "the scaler is fitted on all rows".
  std::string caption;
  std::string file;
  /// The number of the first of `lines`, and of the line to point at (0 for none).
  unsigned firstLine = 1, markedLine = 0;
  std::vector<std::string> lines;
};

/// The distribution of `values`, with other values marked on the same axis.
struct Histogram {
  struct Mark {
    std::string label;
    double value = 0;
    Tone tone = Tone::Plain;
  };
  std::string title;
  /// What the values are, such as "accuracy".
  std::string axis;
  std::vector<double> values;
  std::vector<Mark> marks;
};

/// Estimates with their intervals on one axis, such as a leaky score against a repaired one.
struct Intervals {
  struct Interval {
    std::string label;
    double value = 0, low = 0, high = 0;
    Tone tone = Tone::Plain;
  };
  std::string title;
  std::string axis;
  std::vector<Interval> intervals;
};

/// Past 30 classes, only JSON holds the whole matrix; the others list the commonest mistakes.
struct Confusion {
  std::string title;
  ConfusionMatrix matrix;
};

/// Six lines that let someone else trust a result. An empty line is shown as still to be written.
struct ResultsNote {
  std::string question;
  /// The data and its split.
  std::string data;
  std::string baselines;
  /// The score with its spread.
  std::string score;
  std::string leakChecks;
  /// The author writes this last.
  std::string decision;
};

using Block = std::variant<Heading, Paragraph, List, Table, Figures, Excerpt, Histogram, Intervals,
                           Confusion, ResultsNote>;

struct Document {
  std::string title;
  std::vector<Block> blocks;

  Document& add(Block block);
  /// Adds `section`'s title as a heading, and its blocks under it.
  Document& add(const Document& section);
};

enum class Format {
  Text,
  /// GitHub's flavour.
  Markdown,
  /// One page that loads nothing and runs no script.
  Html,
  /// `{"version": 1, "title": ..., "blocks": [{"type": ...}, ...]}`
  Json
};

/// Throws std::invalid_argument for a table or matrix whose rows do not fit its columns.
std::string render(const Document& document, Format format = Format::Text);

} // namespace leakproof::report
