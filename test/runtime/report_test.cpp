#include "leakproof/reports.h"

#include "leakproof/probability.h"
#include "runtime/report/blocks.h"
#include "test/runtime/support.h"

#include <nlohmann/json.hpp>

#include <numeric>

namespace leakproof::report {
namespace {

using test::sequence;
using test::Vector;
using testing::HasSubstr;
using testing::Not;

constexpr Format formats[] = {Format::Text, Format::Markdown, Format::Html, Format::Json};

/// One block of each kind, with `text` in every place that takes text.
Document everyBlock(const std::string& text) {
  return {text,
          {Heading{text}, Paragraph{text, Tone::Bad}, List{{text}}, Table{text, {text}, {{text}}},
           Figures{{{text, text}}}, Excerpt{text, text, 7, 7, {text}},
           Histogram{text, text, {1, 2, 2}, {{text, 3}}}, Intervals{text, text, {{text, 2, 1, 3}}},
           Confusion{text, confusionMatrix({0, 1}, {0, 0})},
           ResultsNote{text, text, text, text, text, text}}};
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

Document small() {
  return {"Title",
          {Table{"Scores", {"model", "R²"}, {{"木", number(0.5)}, {"linear", count(12)}}}}};
}

TEST(Text, AlignsByDisplayWidth) {
  EXPECT_EQ(render(small()),
            "Title\n=====\n\nScores\n  model      R²\n  木      0.500\n  linear     12\n");
}

TEST(Text, TheNoteHasSixLines) {
  EXPECT_EQ(render({"", {ResultsNote{"q", "d\nd", "b", "s", "l"}}}),
            "Question:    q\nData:        d d\nBaselines:   b\nScore:       s\nLeak checks: l\n"
            "Decision:    (for the author to write)\n");
}

TEST(Markdown, IsAGitHubTable) {
  EXPECT_EQ(
      render(small(), Format::Markdown),
      "# Title\n\n**Scores**\n\n| model | R² |\n|---|---:|\n| 木 | 0.500 |\n| linear | 12 |\n");
}

TEST(Markdown, KeepsUsersTextAsText) {
  const auto paragraph = [](const char* text) {
    return render({"", {Paragraph{text}}}, Format::Markdown);
  };
  EXPECT_EQ(paragraph("<b>*a*</b> [x](y) a|b `c`"),
            "\\<b\\>\\*a\\*\\</b\\> \\[x\\](y) a\\|b \\`c\\`\n");
  EXPECT_EQ(paragraph("    - item\n# title"), "\\- item \\# title\n");
  EXPECT_EQ(paragraph("1. first"), "1\\. first\n");
  EXPECT_EQ(paragraph("0.5 is fine"), "0.5 is fine\n");
  EXPECT_THAT(render({"", {Excerpt{"", "a.cpp", 1, 0, {"```"}}}}, Format::Markdown),
              HasSubstr("``````text\n"));
}

TEST(Html, KeepsUsersTextAsTextAndLoadsNothing) {
  const std::string plain = render(everyBlock("sample"), Format::Html);
  const std::string marked =
      render(everyBlock("\"'></svg></title><script>&{{body}}"), Format::Html);
  for (const char* syntax : {"<", ">", "\"", "'"})
    EXPECT_EQ(occurrences(marked, syntax), occurrences(plain, syntax)) << syntax;
  EXPECT_EQ(occurrences(marked, "&lt;script&gt;&amp;{{body}}"), occurrences(plain, "sample"));
  for (const char* external : {"src=", "href=", "url(", "@import", "<script"})
    EXPECT_THAT(plain, Not(HasSubstr(external)));
}

TEST(Json, CarriesAVersionAndFullNumbers) {
  const auto json = nlohmann::json::parse(
      render(describe(classificationReport({0, 1, 1, NAN}, {0, 1, 0, 0})), Format::Json));
  EXPECT_EQ(json["version"], 1);
  EXPECT_EQ(json["blocks"][0]["figures"]["accuracy"], 2.0 / 3);
  EXPECT_EQ(json["blocks"][0]["figures"]["missing targets"], 1);
  EXPECT_EQ(json["blocks"][1]["rows"][1][2], 0.5);
  EXPECT_EQ(nlohmann::json::parse(render(everyBlock("a\n\"b"), Format::Json))["blocks"][9]["data"],
            "a\n\"b");
}

TEST(EveryFormat, MakesBadBytesAndControlsHarmless) {
  for (const Format format : formats) {
    const std::string out = render(everyBlock(std::string("caf\xe9<\x1b[2J\0\xc3", 11)), format);
    EXPECT_EQ(validUtf8(out), out);
    EXPECT_THAT(out, HasSubstr("caf\uFFFD"));
    EXPECT_EQ(out.find_first_of(std::string("\x1b\0", 2)), std::string::npos);
  }
  EXPECT_EQ(printable("a\r"), "a");
  EXPECT_EQ(printable("\u009b\u00a0"), "\uFFFD\u00a0");
}

TEST(EveryFormat, DrawsDegenerateCharts) {
  for (const Vector& values : {Vector{},
                               {0},
                               {5, 5},
                               {NAN, INFINITY},
                               {1e-300, 1e300},
                               {-1.7e308, 1.7e308},
                               {1, 1 + 1e-15}})
    for (const Format format : formats) {
      const double last = values.empty() ? NAN : values.back();
      const std::string out = render({"",
                                      {Histogram{"", "", values, {{"mark", last}}},
                                       Intervals{"", "", {{"a", last, NAN, last}}}}},
                                     format);
      EXPECT_THAT(out, Not(HasSubstr("nan")));
      EXPECT_LT(out.size(), 20000u);
    }
}

TEST(Histogram, EvenScoresOnAGridGiveEvenBars) {
  for (const std::size_t steps : {7, 50, 90}) {
    const Bins bins(
        {"", "", sequence(steps, [](std::size_t i) { return 0.3 + i / 150.0; }), {{"", 0.2}}}, 40);
    EXPECT_EQ(std::accumulate(bins.counts.begin(), bins.counts.end(), std::size_t{0}), steps);
    EXPECT_GE(std::count(bins.counts.begin(), bins.counts.end(), bins.tallest),
              steps / bins.tallest);
    EXPECT_LE(bins.span.low, 0.2);
  }
}

TEST(Confusion, ManyClassesListTheCommonestMistakes) {
  const Vector truth = sequence(120, [](std::size_t i) { return i % 40; });
  const Vector predicted =
      sequence(120, [&](std::size_t i) { return truth[i] == 17 ? 3 : truth[i]; });
  EXPECT_EQ(render({"", {Confusion{"C", confusionMatrix(truth, predicted)}}}),
            "C (the commonest mistakes among 40 classes)\n  true  predicted  rows\n  17    3       "
            "      3\n");
}

TEST(Document, NestsSectionsAndRefusesRaggedTables) {
  EXPECT_EQ(render(Document{"A"}.add(Document{"B"}.add(Document{"C"})), Format::Markdown),
            "# A\n\n## B\n\n### C\n");
  EXPECT_REFUSED(render({"", {Table{"T", {"a", "b"}, {{"x"}}}}}), "1 cells for 2 columns");
}

TEST(Describe, GivesTheFiguresAndWarnings) {
  EXPECT_THAT(render(describe(regressionReport({0, 2}, {1, 2}))), HasSubstr("0.500  0.707  0.500"));
  EXPECT_THAT(render(describe(probabilityReport({0, 1}, Vector{0.5, 0.5}))), HasSubstr("-0.693"));
  EXPECT_THAT(render(describe(countOutcomes({1}, {1}, {0.5}, {{}, 1, 0}))),
              testing::AllOf(HasSubstr("true positives"), HasSubstr("passes anything")));
  EXPECT_THAT(render(describe(classBalance({0, 1}, {{1, 20}}))), HasSubstr("imbalanced"));
}

} // namespace
} // namespace leakproof::report
