// What the renderers share: making text safe, and showing richer blocks as tables.
#pragma once

#include "leakproof/document.h"

#include <string_view>

namespace leakproof::report {

/// `text` with each byte that is not UTF-8 replaced by U+FFFD.
std::string validUtf8(const std::string& text);
/// `text` as one line of valid UTF-8 that cannot steer a terminal. Tabs become four spaces.
std::string printable(const std::string& text);

const char* nameOf(Tone tone);
/// "file:line" of the marked line, or else of the first.
std::string locationOf(const Excerpt& excerpt);
/// The excerpt's lines, numbered, with the marked one pointed at.
std::string listingOf(const Excerpt& excerpt);
/// The note's six labels with their text.
std::vector<std::pair<std::string, std::string>> linesOf(const ResultsNote& note);

bool isNumeric(const Table& table, std::size_t column);
/// Whether the whole matrix is small enough to read.
bool fitsOnPage(const Confusion& confusion);
Table tableOf(const Confusion& confusion);
Table tableOf(const Intervals& intervals);
Table tableOf(const Figures& figures);

/// False for NaN, and for a value so large that the length of an axis would overflow.
bool isDrawable(double value);

/// A range that holds the drawable ones of some values. Never of zero width.
struct Span {
  explicit Span(const std::vector<double>& values);
  /// Where `value` lies, from 0 at the low end to 1 at the high end.
  double share(double value) const { return (value - low) / (high - low); }
  double low = 0, high = 1;
};

/// Even bins over a histogram's values and marks.
struct Bins {
  Bins(const Histogram& histogram, std::size_t wanted);
  std::size_t binOf(double value) const;
  Span span;
  std::vector<std::size_t> counts;
  std::size_t tallest = 1;
};

/// The histogram as lines of text, one per bin.
std::string barsOf(const Histogram& histogram);

std::string renderText(const Document& document);
std::string renderMarkdown(const Document& document);
std::string renderHtml(const Document& document);
std::string renderJson(const Document& document);

} // namespace leakproof::report
