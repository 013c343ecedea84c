#include "runtime/report/blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leakproof::report {
namespace {

std::vector<double> withMarks(const Histogram& histogram) {
  std::vector<double> values = histogram.values;
  for (const Histogram::Mark& mark : histogram.marks) values.push_back(mark.value);
  return values;
}

/// The least gap between two values. Scores on n rows lie on a grid of 1/n.
double stepOf(std::vector<double> values, double width) {
  std::erase_if(values, [](double value) { return !isDrawable(value); });
  std::sort(values.begin(), values.end());
  double step = width;
  for (std::size_t i = 1; i < values.size(); ++i)
    if (const double gap = values[i] - values[i - 1]; gap > width * 1e-9)
      step = std::min(step, gap);
  return step;
}

Table commonestMistakes(const Confusion& confusion) {
  constexpr std::size_t shown = 20;
  const ConfusionMatrix& matrix = confusion.matrix;
  std::vector<std::tuple<double, Label, Label>> mistakes;
  for (std::size_t t = 0; t < matrix.classes.size(); ++t)
    for (std::size_t p = 0; p < matrix.classes.size(); ++p)
      if (t != p && matrix.counts[t][p] > 0)
        mistakes.emplace_back(-matrix.counts[t][p], matrix.classes[t], matrix.classes[p]);
  std::sort(mistakes.begin(), mistakes.end());
  mistakes.resize(std::min(shown, mistakes.size()));
  Table table{fmt::format("{} (the commonest mistakes among {} classes)", confusion.title,
                          matrix.classes.size()),
              {"true", "predicted", "rows"}};
  for (const auto& [negated, truth, predicted] : mistakes)
    table.rows.push_back({std::to_string(truth), std::to_string(predicted), count(-negated)});
  return table;
}

} // namespace

std::string printable(const std::string& text) {
  const std::string valid = validUtf8(text);
  std::string line;
  for (std::size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<unsigned char>(valid[i]);
    const bool c1Control = byte == 0xc2 && static_cast<unsigned char>(valid[i + 1]) < 0xa0;
    i += c1Control;
    if (byte == '\t')
      line += "    ";
    else if (byte == '\n')
      line += ' ';
    else if (c1Control || byte == 0x7f || (byte < 0x20 && byte != '\r'))
      line += "\uFFFD";
    else if (byte != '\r')
      line += valid[i];
  }
  return line;
}

const char* nameOf(Tone tone) {
  switch (tone) {
  case Tone::Good: return "good";
  case Tone::Warning: return "warning";
  case Tone::Bad: return "bad";
  case Tone::Plain: break;
  }
  return "plain";
}

std::string locationOf(const Excerpt& excerpt) {
  return fmt::format("{}:{}", excerpt.file,
                     excerpt.markedLine ? excerpt.markedLine : excerpt.firstLine);
}

std::string listingOf(const Excerpt& excerpt) {
  std::string listing;
  unsigned line = excerpt.firstLine;
  for (const std::string& source : excerpt.lines) {
    listing += fmt::format("{} {:4} | {}\n", line == excerpt.markedLine ? '>' : ' ', line,
                           printable(source));
    ++line;
  }
  return listing;
}

std::vector<std::pair<std::string, std::string>> linesOf(const ResultsNote& note) {
  std::vector<std::pair<std::string, std::string>> lines = {
      {"Question", note.question},      {"Data", note.data},
      {"Baselines", note.baselines},    {"Score", note.score},
      {"Leak checks", note.leakChecks}, {"Decision", note.decision}};
  for (auto& [label, text] : lines)
    if (text.empty()) text = "(for the author to write)";
  return lines;
}

bool isNumeric(const Table& table, std::size_t column) {
  return std::any_of(table.rows.begin(), table.rows.end(),
                     [&](const std::vector<Cell>& row) { return row[column].value.has_value(); });
}

bool fitsOnPage(const Confusion& confusion) { return confusion.matrix.classes.size() <= 30; }

Table tableOf(const Confusion& confusion) {
  if (!fitsOnPage(confusion)) return commonestMistakes(confusion);
  const ConfusionMatrix& matrix = confusion.matrix;
  Table table{confusion.title, {"true \u2193 predicted \u2192"}};
  for (std::size_t t = 0; t < matrix.classes.size(); ++t) {
    table.columns.push_back(std::to_string(matrix.classes[t]));
    auto& row = table.rows.emplace_back(1, Cell(table.columns.back()));
    for (const double cell : matrix.counts[t]) row.push_back(count(cell));
  }
  return table;
}

Table tableOf(const Intervals& intervals) {
  Table table{intervals.title, {"", intervals.axis, "from", "to"}};
  for (const Intervals::Interval& interval : intervals.intervals)
    table.rows.push_back(
        {interval.label, number(interval.value), number(interval.low), number(interval.high)});
  return table;
}

Table tableOf(const Figures& figures) {
  Table table{.rows = {{}}};
  for (const Figures::Figure& figure : figures.figures) {
    table.columns.push_back(figure.label);
    table.rows[0].push_back(figure.value);
  }
  return table;
}

bool isDrawable(double value) { return std::abs(value) <= 1e300; }

Span::Span(const std::vector<double>& values) {
  bool first = true;
  for (const double value : values) {
    if (!isDrawable(value)) continue;
    low = first ? value : std::min(low, value);
    high = first ? value : std::max(high, value);
    first = false;
  }
  if (high - low > std::max(std::abs(high) * 1e-9, 1e-300)) return;
  const double margin = std::abs(high) < 1e-290 ? 1 : std::abs(high) / 10;
  low -= margin;
  high += margin;
}

Bins::Bins(const Histogram& histogram, std::size_t wanted) : span(withMarks(histogram)) {
  // Bins a whole number of steps wide: otherwise some would catch two grid points and others one.
  const double range = span.high - span.low;
  const double ideal = range / static_cast<double>(wanted);
  const double step = std::min(stepOf(histogram.values, range), 3 * ideal);
  const double width = step * std::ceil(ideal / step);
  const double anchor = Span(histogram.values).low - step / 2;
  span.low = anchor - width * std::ceil((anchor - span.low) / width);
  const double needed = std::floor((span.high - span.low) / width) + 1;
  counts.resize(static_cast<std::size_t>(needed));
  span.high = span.low + width * static_cast<double>(counts.size());
  for (const double value : histogram.values)
    if (isDrawable(value)) tallest = std::max(tallest, ++counts[binOf(value)]);
}

std::size_t Bins::binOf(double value) const {
  const double position = span.share(value) * static_cast<double>(counts.size());
  return position > 0 ? std::min(static_cast<std::size_t>(position), counts.size() - 1) : 0;
}

std::string barsOf(const Histogram& histogram) {
  constexpr std::size_t longest = 30;
  const Bins bins(histogram, 12);
  std::string bars = fmt::format("{:>10}\n", printable(histogram.axis));
  for (std::size_t bin = 0; bin < bins.counts.size(); ++bin) {
    const double middle =
        (static_cast<double>(bin) + 0.5) / static_cast<double>(bins.counts.size());
    const std::size_t rows = bins.counts[bin];
    bars += fmt::format("{:>10} |", number(std::lerp(bins.span.low, bins.span.high, middle)).text);
    if (rows > 0)
      bars +=
          fmt::format("{:#<{}} {}", "", (rows * longest + bins.tallest - 1) / bins.tallest, rows);
    for (const Histogram::Mark& mark : histogram.marks)
      if (isDrawable(mark.value) && bins.binOf(mark.value) == bin)
        bars += fmt::format("  <- {} {}", printable(mark.label), number(mark.value).text);
    bars += '\n';
  }
  return bars;
}

} // namespace leakproof::report
