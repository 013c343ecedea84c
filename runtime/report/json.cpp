#include "runtime/report/blocks.h"

#include <nlohmann/json.hpp>

namespace leakproof::report {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class Items, class Convert>
Json arrayOf(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json valueOf(const Cell& cell) { return cell.value ? Json(*cell.value) : Json(cell.text); }

Json json(const Heading& block) {
  return {{"type", "heading"}, {"text", block.text}, {"level", block.level}};
}

Json json(const Paragraph& block) {
  return {{"type", "paragraph"}, {"text", block.text}, {"tone", nameOf(block.tone)}};
}

Json json(const List& block) { return {{"type", "list"}, {"items", block.items}}; }

Json json(const Table& block) {
  return {{"type", "table"},
          {"title", block.title},
          {"columns", block.columns},
          {"rows", arrayOf(block.rows, [](const auto& row) { return arrayOf(row, valueOf); })}};
}

Json json(const Figures& block) {
  Json figures = Json::object();
  for (const Figures::Figure& figure : block.figures) figures[figure.label] = valueOf(figure.value);
  return {{"type", "figures"}, {"figures", figures}};
}

Json json(const Excerpt& block) {
  return {{"type", "excerpt"},
          {"caption", block.caption},
          {"file", block.file},
          {"first_line", block.firstLine},
          {"marked_line", block.markedLine},
          {"lines", block.lines}};
}

Json json(const Histogram& block) {
  const auto mark = [](const Histogram::Mark& each) {
    return Json{{"label", each.label}, {"value", each.value}};
  };
  return {{"type", "histogram"},
          {"title", block.title},
          {"axis", block.axis},
          {"values", block.values},
          {"marks", arrayOf(block.marks, mark)}};
}

Json json(const Intervals& block) {
  const auto interval = [](const Intervals::Interval& each) {
    return Json{
        {"label", each.label}, {"value", each.value}, {"low", each.low}, {"high", each.high}};
  };
  return {{"type", "intervals"},
          {"title", block.title},
          {"axis", block.axis},
          {"intervals", arrayOf(block.intervals, interval)}};
}

Json json(const Confusion& block) {
  return {{"type", "confusion"},
          {"title", block.title},
          {"classes", block.matrix.classes},
          {"counts", block.matrix.counts}};
}

Json json(const ResultsNote& block) {
  return {{"type", "results_note"},    {"question", block.question},
          {"data", block.data},        {"baselines", block.baselines},
          {"score", block.score},      {"leak_checks", block.leakChecks},
          {"decision", block.decision}};
}

} // namespace

std::string validUtf8(const std::string& text) {
  return Json::parse(dump(text, -1)).get<std::string>();
}

std::string renderJson(const Document& document) {
  const auto block = [](const Block& any) {
    return std::visit([](const auto& each) { return json(each); }, any);
  };
  return dump({{"version", 1},
               {"title", document.title},
               {"blocks", arrayOf(document.blocks, block)}},
              2) +
         '\n';
}

} // namespace leakproof::report
