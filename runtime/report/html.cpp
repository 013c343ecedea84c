#include "runtime/report/blocks.h"
#include "runtime/report/html_templates.h"

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leakproof::report {
namespace {

using Data = kainjow::mustache::data;
using Items = kainjow::mustache::list;

/// The values for one template, or for one item of a list in it.
Data fields(std::initializer_list<std::pair<const char*, std::string>> texts,
            std::initializer_list<std::pair<const char*, Items>> lists = {}) {
  Data data;
  for (const auto& [name, text] : texts) data.set(name, printable(text));
  for (const auto& [name, items] : lists) data.set(name, items);
  return data;
}

std::string fill(const char* pattern, const Data& data) {
  return kainjow::mustache::mustache(pattern).render(data);
}

std::string percent(double share) { return fmt::format("{:.2f}%", 100 * share); }

/// Leaves a margin on both sides for the outermost labels.
double across(const Span& span, double value) { return 0.04 + 0.92 * span.share(value); }

/// Round values along the axis, few enough for a phone.
Items ticksOf(const Span& span) {
  constexpr int most = 6;
  const double rough = (span.high - span.low) / most;
  double step = std::pow(10, std::floor(std::log10(rough)));
  step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : 2;
  Items ticks;
  for (int i = 0; i <= most; ++i) {
    const double value = (std::ceil(span.low / step) + i) * step;
    if (value <= span.high)
      ticks.push_back(fields(
          {{"x", percent(across(span, value))}, {"text", fmt::format("{:.8g}", value + 0.0)}}));
  }
  return ticks;
}

/// A chart whose plot lies between the pixel rows `top` and `base`.
template <class Chart>
std::string chart(const Chart& block, const Span& span, std::size_t top, std::size_t base,
                  const std::string& description,
                  std::initializer_list<std::pair<const char*, Items>> shapes) {
  Data data = fields({{"title", block.title},
                      {"axis", block.axis},
                      {"description", block.title + description},
                      {"top", std::to_string(top)},
                      {"base", std::to_string(base)},
                      {"height", std::to_string(base + 42)}},
                     shapes);
  data.set("ticks", ticksOf(span));
  return fill(templates::chart, data);
}

std::string html(const Histogram& histogram) {
  constexpr std::size_t labelHeight = 19, plotHeight = 150;
  const Bins bins(histogram, 40);
  const std::size_t top = labelHeight * histogram.marks.size() + 4, base = top + plotHeight;
  const double width = (bins.span.high - bins.span.low) / static_cast<double>(bins.counts.size());
  Items bars, marks;
  for (std::size_t bin = 0; bin < bins.counts.size(); ++bin) {
    if (bins.counts[bin] == 0) continue;
    const double low = bins.span.low + width * static_cast<double>(bin);
    const std::size_t rise = std::max<std::size_t>(3, plotHeight * bins.counts[bin] / bins.tallest);
    bars.push_back(
        fields({{"x", percent(across(bins.span, low))},
                {"width", percent(across(bins.span, low + width) - across(bins.span, low))},
                {"y", std::to_string(base - rise)},
                {"rise", std::to_string(rise)},
                {"text", fmt::format("{} from {} to {}", bins.counts[bin], number(low).text,
                                     number(low + width).text)}}));
  }
  std::string description;
  for (const Histogram::Mark& mark : histogram.marks) {
    if (!isDrawable(mark.value)) continue;
    const double x = across(bins.span, mark.value);
    const std::string label = mark.label + ' ' + number(mark.value).text;
    description += "; " + label;
    marks.push_back(fields({{"x", percent(x)},
                            {"y", std::to_string(labelHeight * marks.size())},
                            {"anchor", x > 0.5 ? "end" : "start"},
                            {"shift", x > 0.5 ? "-6" : "6"},
                            {"tone", nameOf(mark.tone)},
                            {"text", label}}));
  }
  return chart(histogram, bins.span, top, base, description, {{"bars", bars}, {"marks", marks}});
}

std::string html(const Intervals& block) {
  constexpr std::size_t rowHeight = 46;
  std::vector<double> ends;
  for (const auto& each : block.intervals)
    ends.insert(ends.end(), {each.low, each.value, each.high});
  const Span span(ends);
  Items intervals;
  std::string description;
  for (const auto& each : block.intervals) {
    if (!isDrawable(each.value)) continue;
    const bool ranged = isDrawable(each.low) && isDrawable(each.high) && each.low < each.high;
    std::string label = each.label + ' ' + number(each.value).text;
    if (ranged) label += fmt::format(" ({} to {})", number(each.low).text, number(each.high).text);
    description += "; " + label;
    intervals.push_back(fields({{"x", percent(across(span, each.value))},
                                {"from", percent(across(span, ranged ? each.low : each.value))},
                                {"to", percent(across(span, ranged ? each.high : each.value))},
                                {"y", std::to_string(30 + rowHeight * intervals.size())},
                                {"tone", nameOf(each.tone)},
                                {"text", label}}));
  }
  return chart(block, span, 0, rowHeight * intervals.size() + 4, description,
               {{"intervals", intervals}});
}

std::string html(const Heading& heading) {
  return fill(templates::heading,
              fields({{"level", std::to_string(std::clamp(heading.level, 1, 5) + 1)},
                      {"text", heading.text}}));
}

std::string html(const Paragraph& paragraph) {
  return fill(templates::paragraph,
              fields({{"tone", nameOf(paragraph.tone)}, {"text", paragraph.text}}));
}

std::string html(const List& list) {
  Items items;
  for (const std::string& item : list.items) items.push_back(fields({{"text", item}}));
  return fill(templates::list, fields({}, {{"items", items}}));
}

std::string html(const Table& table) {
  std::vector<std::string> aligns;
  Items columns, rows;
  for (const std::string& column : table.columns) {
    aligns.emplace_back(isNumeric(table, columns.size()) ? "number" : "words");
    columns.push_back(fields({{"text", column}, {"align", aligns.back()}}));
  }
  for (const std::vector<Cell>& row : table.rows) {
    Items cells;
    for (const Cell& cell : row)
      cells.push_back(fields(
          {{"text", cell.text}, {"tone", nameOf(cell.tone)}, {"align", aligns[cells.size()]}}));
    rows.push_back(fields({}, {{"cells", cells}}));
  }
  return fill(templates::table,
              fields({{"title", table.title}}, {{"columns", columns}, {"rows", rows}}));
}

std::string html(const Confusion& confusion) {
  if (!fitsOnPage(confusion)) return html(tableOf(confusion));
  Items rows;
  for (const std::vector<double>& counts : confusion.matrix.counts) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    Items cells;
    for (const double cell : counts)
      cells.push_back(
          fields({{"text", count(cell).text},
                  {"tone", nameOf(cells.size() == rows.size() ? Tone::Plain : Tone::Bad)},
                  {"heat", percent(cell > 0 ? 0.5 * std::sqrt(cell / total) : 0)}}));
    rows.push_back(fields({{"label", std::to_string(confusion.matrix.classes[rows.size()])}},
                          {{"cells", cells}}));
  }
  return fill(templates::confusion,
              fields({{"title", confusion.title}, {"size", std::to_string(rows.size())}},
                     {{"rows", rows}}));
}

std::string html(const Figures& block) {
  Items figures;
  for (const auto& [label, value] : block.figures)
    figures.push_back(
        fields({{"label", label}, {"text", value.text}, {"tone", nameOf(value.tone)}}));
  return fill(templates::figures, fields({}, {{"figures", figures}}));
}

std::string html(const Excerpt& excerpt) {
  Items lines;
  for (const std::string& source : excerpt.lines) {
    const std::size_t line = excerpt.firstLine + lines.size();
    lines.push_back(fields({{"line", std::to_string(line)},
                            {"kind", line == excerpt.markedLine ? "marked" : "context"},
                            {"text", source}}));
  }
  return fill(templates::excerpt,
              fields({{"location", locationOf(excerpt)}, {"caption", excerpt.caption}},
                     {{"lines", lines}}));
}

std::string html(const ResultsNote& note) {
  Items lines;
  for (const auto& [label, text] : linesOf(note))
    lines.push_back(fields({{"label", label}, {"text", text}}));
  return fill(templates::note, fields({}, {{"lines", lines}}));
}

} // namespace

std::string renderHtml(const Document& document) {
  std::string body;
  for (const Block& block : document.blocks)
    body += std::visit([](const auto& each) { return html(each); }, block);
  Data page = fields({{"title", document.title}});
  page.set("body", body);
  return fill(templates::page, page);
}

} // namespace leakproof::report
