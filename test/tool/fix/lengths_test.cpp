// A fit and a transform are moved only if they are right for a table of any length, again and
// again.
#include "test/tool/fix/fixing.h"

namespace leakproof::testing {
namespace {

/// The parts of a user's class that centres a table `t`.
struct Centring {
  std::string members;
  std::string fit;
  std::string transform;
};

constexpr const char* sumUp =
    "for (const Row& r : t) for (int j = 0; j < 2; ++j) mean[j] += r.x[j] / t.size();";
constexpr const char* subtract = "for (Row& r : t) for (int j = 0; j < 2; ++j) r.x[j] -= mean[j];";

class Lengths : public Fix {
protected:
  static std::string with(const Centring& parts, const std::string& middle) {
    return "#include \"examples.h\"\n#include <map>\n#include <numeric>\nstruct Centre {\n  double "
           "mean[2] = {};\n  " +
           parts.members + "\n  void fit(const Table& t) { " + parts.fit +
           " }\n  void transform(Table& t) { " + parts.transform + " }\n};\n" +
           programOf("  Table rows = load(), train, test;\n  Centre scaler;\n" + middle + score);
  }
  static std::string early(const Centring& parts) {
    return with(parts, std::string(scaleAll) + cut);
  }

  void expectMove(const Centring& parts) {
    expectRepair(early(parts), with(parts, std::string(cut) + scaleSides));
  }

  static std::string withMatrix(const std::string& members, const std::string& middle) {
    return "#include <Eigen/Core>\nstruct Centre {\n  Eigen::RowVectorXd mean;\n" + members +
           "\n};\n" +
           programOf(std::string(loadMatrix) + "  Centre centre;\n" + middle +
                     "  const Eigen::VectorXd w = a.transpose() * y.head(40);\n"
                     "  std::cout << (b * w - y.tail(20)).squaredNorm() << '\\n';\n");
  }
};

TEST_F(Lengths, TransformsThatTreatEveryRowAlikeAreMoved) {
  for (const std::string transform :
       {"const int n = t.size(); for (int i = 0; i < n; i++) for (int j = 0; j < 2; ++j) t[i].x[j] "
        "-= mean[j];",
        "if (t.empty()) return; std::size_t i, j, d = t[0].x.size(); double v;"
        " for (i = 0; i != t.size(); ++i) for (j = 0; j < d; ++j) { v = t[i].x[j]; t.at(i).x[j] = "
        "v - mean[j]; }",
        "for (auto it = t.begin(); it != t.end(); ++it) { it->x[0] -= mean[0]; it->x[1] -= "
        "mean[1]; }",
        "std::for_each(t.begin(), t.end(), [this](Row& r) { r.x[0] -= mean[0]; });",
        "Table out; out.reserve(t.size()); for (Row r : t) { r.x[0] -= mean[0]; out.push_back(r); "
        "} t = out;",
        "for (Row& r : t) for (int j = 0; j < 2; ++j) { if (std::isnan(r.x[j])) r.x[j] = mean[j]; "
        "r.x[j] -= mean[j]; }"})
    expectMove({"", sumUp, transform});
  expectMove({"virtual ~Centre() { std::cerr << mean[0]; }", sumUp, subtract});
}

TEST_F(Lengths, FitsThatGoByTheTablesOwnSizeAreMoved) {
  for (const std::string fit :
       {"n = t.size(); for (std::size_t i = 0; i < n; ++i) mean[0] += t[i].x[0]; mean[0] /= n;",
        "for (const Row& r : t) { mean[0] += r.x[0]; ++n; } mean[0] /= n;",
        "for (const Row& r : t) { ++n; mean[0] += (r.x[0] - mean[0]) / n; }",
        "mean[0] = t[0].x[0]; for (std::size_t i = 1; i < t.size(); ++i) mean[0] = "
        "std::max(mean[0], t[i].x[0]);",
        "std::vector<double> all; for (const Row& r : t) all.push_back(r.x[0]);"
        " std::sort(all.begin(), all.end()); mean[0] = all[all.size() / 2];",
        "mean[0] = std::accumulate(t.begin(), t.end(), 0.0, [](double s, const Row& r) { return s "
        "+ r.x[0]; }) / t.size();"})
    expectMove({"std::size_t n = 0;", fit, subtract});
}

TEST_F(Lengths, ATransformTiedToOneLengthIsNot) {
  const std::string counting = std::string(sumUp) + " n = t.size();";
  for (const auto& [transform, reason] : std::vector<std::pair<std::string, std::string>>{
           {"for (std::size_t i = 0; i < n; ++i) t[i].x[0] -= mean[0];", "own size"},
           {"for (std::size_t i = 0; i < 60; ++i) t[i].x[0] -= mean[0];", "own size"},
           {"for (std::size_t i = 1; i < t.size(); ++i) t[i].x[0] -= mean[0];",
            "number or the order"},
           {"if (t.size() != n) return; for (Row& r : t) r.x[0] -= mean[0];",
            "number or the order"},
           {"for (Row& r : t) r.x[0] -= mean[0] / t.size();", "number or the order"},
           {"for (std::size_t i = 0; i < t.size(); ++i) t[i].x[0] -= mean[i % 2];",
            "number or the order"},
           {"t.resize(n); for (Row& r : t) r.x[0] -= mean[0];", "any number of rows"}})
    expectNoEdit(early({"std::size_t n = 0;", counting, transform}), reason);
}

TEST_F(Lengths, ATransformThatDoesSomethingElseWhenCalledAgainIsNot) {
  for (const auto& [prologue, reason] : std::vector<std::pair<std::string, std::string>>{
           {"if (calls++) return;", "second call"},
           {"if (!begin()) return;", "second call"},
           {"static bool done; if (done) return; done = true;", "global or static"},
           {"mean[0] *= 2;", "second call"},
           {"std::ofstream(\"scaled.txt\") << t.size();", "any number of rows"}})
    expectNoEdit(early({"mutable int calls = 0; bool begin() const { return calls++ == 0; }", sumUp,
                        prologue + subtract}),
                 reason);
}

TEST_F(Lengths, ATransformThatMixesOrDropsRowsIsNot) {
  for (const auto& [transform, reason] : std::vector<std::pair<std::string, std::string>>{
           {"double last = 0; for (Row& r : t) { if (r.x[0] > 2) last = r.x[0]; r.x[0] = last - "
            "mean[0]; }",
            "other rows"},
           {"for (Row& r : t) { if (r.x[0] > 9) break; r.x[0] -= mean[0]; }",
            "before the last row"},
           {"Table out; for (Row r : t) { r.x[0] -= mean[0]; if (r.x[0] < 9) out.push_back(r); } t "
            "= out;",
            "drop or repeat"}})
    expectNoEdit(early({"", sumUp, transform}), reason);
}

TEST_F(Lengths, ATransformThatNeedsEveryValueToHaveBeenFittedIsNot) {
  expectNoEdit(early({"std::map<double, double> sum;", "for (const Row& r : t) sum[r.x[0]] += r.y;",
                      "for (Row& r : t) r.x[0] = sum.at(r.x[0]);"}),
               "may not have seen");
  const std::string least =
      "mean[0] = 99; for (const Row& r : t) mean[0] = std::min(mean[0], r.x[0]);";
  expectNoEdit(
      early({"", least, "for (Row& r : t) { if (r.x[0] < mean[0]) throw 1; r.x[0] -= mean[0]; }"}),
      "may stop");
  expectNoEdit(early({"", least, "for (Row& r : t) r.x[0] = std::sqrt(r.x[0] - mean[0]);"}), "NaN");
}

TEST_F(Lengths, AFitTiedToOneLengthIsNot) {
  for (const auto& [fit, reason] : std::vector<std::pair<std::string, std::string>>{
           {"for (std::size_t i = 0; i < t.size(); ++i) mean[0] += t[i].x[0] / t.size(); mean[1] = "
            "t[n - 1].x[1];",
            "own size"},
           {"for (const Row& r : t) mean[0] += r.x[0] / 60;", "old count"},
           {"for (const Row& r : t) mean[0] += r.x[0] / n;", "old count"},
           {"for (const Row& r : t) mean[0] += r.x[0] * share;", "old count"},
           {"if (t.size() != n) throw 1; for (const Row& r : t) mean[0] += r.x[0] / t.size();",
            "own size"},
           {"for (const Row& r : t) all.push_back(r.x[0]); std::sort(all.begin(), all.end()); "
            "mean[0] = all[30];",
            "own size"}})
    expectNoEdit(early({"std::size_t n = 60; double share = 1.0 / n;",
                        "std::vector<double> all; " + fit, subtract}),
                 reason);
  expectNoEdit(early({"std::vector<double> own;",
                      std::string(sumUp) + " for (const Row& r : t) own.push_back(r.x[1]);",
                      "for (std::size_t i = 0; i < t.size(); ++i) t[i].x[0] -= mean[0] * own[i];"}),
               "for each row");
}

TEST_F(Lengths, ASecondFitThatTheTransformNeedsStays) {
  const std::string twice = cut + std::string("  scaler.fit(train);\n  scaler.transform(train);\n  "
                                              "scaler.fit(test);\n  scaler.transform(test);\n");
  const std::string afresh = "mean[0] = mean[1] = 0; n = t.size(); " + std::string(sumUp);
  expectNoEdit(with({"std::size_t n = 0;", afresh,
                     "for (std::size_t i = 0; i < n; ++i) t[i].x[0] -= mean[0];"},
                    twice),
               "own size");
  expectNoEdit(
      with({"std::size_t n = 0;", afresh, std::string("if (!n) return; n = 0; ") + subtract},
           twice),
      "second call");
}

TEST_F(Lengths, MatricesAreJudgedAlongTheirRows) {
  const std::string split = "  Eigen::MatrixXd a = x.topRows(40), b = x.bottomRows(20);\n";
  const std::string before = "  centre.fit(x);\n  centre.apply(x);\n" + split;
  const auto members = [](const std::string& more, const std::string& apply) {
    return "  Eigen::MatrixXd full;\n  void fit(const Eigen::MatrixXd& m) { mean = "
           "m.colwise().mean(); " +
           more + " }\n  void apply(Eigen::MatrixXd& m) const { " + apply + " }";
  };
  for (const std::string apply :
       {"m.rowwise() -= mean;", "m -= mean.replicate(m.rows(), 1);",
        "for (int j = 0; j < m.cols(); ++j) m.col(j).array() -= mean(j);",
        "for (int i = 0; i < m.rows(); ++i) m.row(i) -= mean;",
        "for (int j = 0; j < 2; ++j) for (int i = 0; i < m.rows(); ++i) m(i, j) -= mean(j);"})
    expectRepair(withMatrix(members("", apply), before),
                 withMatrix(members("", apply),
                            split + "  centre.fit(a);\n  centre.apply(a);\n  centre.apply(b);\n"));
  buildFlags = "-isystem /usr/include/eigen3";
  expectNoEdit(withMatrix(members("full = mean.replicate(m.rows(), 1);", "m -= full;"), before),
               "for each row");
  expectNoEdit(withMatrix(members("", "m -= mean.replicate(60, 1);"), before), "pairs the rows");
  expectNoEdit(withMatrix(members("", "m.topRows(50).rowwise() -= mean;"), before),
               "range of the rows");
  expectNoEdit(withMatrix(members("", "for (int j = 0; j < m.cols(); ++j) for (int i = 0; i < 60; "
                                      "++i) m(i, j) -= mean(0);"),
                          before),
               "own size");
}

} // namespace
} // namespace leakproof::testing
