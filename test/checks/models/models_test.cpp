#include "checks/ir/primitives.h"
#include "checks/models/loader.h"
#include "test/tool/fix/examples.h"

namespace leakproof::testing {
namespace {

constexpr const char* head = "version: 1\nlibrary: mine\nnamespaces: [mine]\n";

class Models : public Examples {
protected:
  /// What loading the text says is wrong with it.
  static std::string mistakeIn(const std::string& text) {
    put("m.yaml", text);
    return llvm::toString(models::loadCatalog({"m.yaml"}).takeError());
  }

  static std::string manual() { return contents(LEAKPROOF_DOCS "/models.md"); }
};

TEST_F(Models, ReportsEachMistakeWithItsLine) {
  const std::string call = std::string(head) + "calls:\n  - function: f\n";
  const struct {
    std::string text;
    int line;
    const char* says;
  } mistakes[] = {
      {"library: mine\n", 1, "version: 1"},
      {"\nversion: 2\nlibrary: mine\n", 2, "version: 1"},
      {"version: 1\n", 1, "'library' is missing"},
      {std::string(head) + "klasses: []\n", 4, "unknown key 'klasses'"},
      {std::string(head) + "library: again\n", 4, "given twice"},
      {std::string(head) + "headers: ['']\n", 4, "would match every file"},
      {std::string(head) + "calls: f\n", 4, "takes a list"},
      {std::string(head) + "classes:\n  - {class: A, is: table}\n", 5, "not a kind of class"},
      {std::string(head) + "classes:\n  - {class: A, rows: many}\n", 5, "is a number"},
      {std::string(head) + "calls:\n  - {args: x}\n", 5, "name a 'function'"},
      {call + "    args: x = y\n", 6, "must be a number"},
      {call + "    args: ..., x\n", 6, "may end in"},
      {call + "    args: x\n    returns: fits(x)\n", 7, "'fits' is not an effect"},
      {call + "    args: x\n    does:\n      - x = 1\n      - y = x\n", 9,
       "'y' is not an argument"},
      {call + "    args: x\n    returns: apply(x)\n", 7, "takes 2 to 2 arguments, not 1"},
      {call + "    args: x\n    returns: fit(x\n", 7, "expected ')'"},
      {call + "    returns: " + std::string(1000, '(') + "\n", 6, "too long"},
      {call + "\treturns: 1\n", 6, ""},
      {std::string(head) + "---\nversion: 1\n", 5, "'library' is missing"},
  };
  for (const auto& [text, line, says] : mistakes) {
    const std::string message = mistakeIn(text);
    EXPECT_TRUE(message.starts_with("m.yaml:" + std::to_string(line) + ":")) << text << message;
    EXPECT_NE(message.find(says), std::string::npos) << text << message;
  }
}

TEST_F(Models, ReadsFilesAsPeopleSaveThem) {
  for (const char* text :
       {"version: 1\r\nlibrary: mine\r\nnamespaces:\r\n  - mine\r\ncalls:\r\n  - function: f\r\n",
        "\xEF\xBB\xBFversion: 1\nlibrary: mine\nnamespaces: [mine]\ncalls:\n  - function: f",
        "version:\t1\nlibrary: mine\t# ours\nnamespaces: [mine]\ncalls:\n  - function: f \n",
        "# caf\xE9\nversion: 1\nlibrary: mine\nnamespaces: [mine]\ncalls:\n  - function: f\n"}) {
    put("my models.yaml", text);
    auto catalog = models::loadCatalog({"my models.yaml"});
    ASSERT_TRUE(static_cast<bool>(catalog)) << text << llvm::toString(catalog.takeError());
    EXPECT_EQ(catalog->libraryOfNamespace("mine"), 0U) << text;
    EXPECT_TRUE(catalog->findCall({.library = 0, .name = "f"})) << text;
  }
}

TEST_F(Models, RefusesEmptyAbsentAndHugeFiles) {
  for (const char* text : {"", "\n\n", "# nothing yet\n"})
    EXPECT_TRUE(mistakeIn(text).starts_with("m.yaml:1:1: expected keys")) << mistakeIn(text);
  EXPECT_NE(mistakeIn(std::string(5 << 20, ' ')).find("limit of 4 MiB"), std::string::npos);
  EXPECT_NE(llvm::toString(models::loadCatalog({"absent.yaml"}).takeError()).find("cannot read"),
            std::string::npos);
}

TEST_F(Models, UsersFoldersAreNoLibrary) {
  auto catalog = models::loadCatalog({});
  ASSERT_TRUE(static_cast<bool>(catalog));
  for (const char* path : {"/book/dlib/plot.h", "/train/mlpack/helpers.hpp", "/src/torch/net.h",
                           "/app/include/linear.h", "/app/include/svm.h", "/ml/boost/tree.h",
                           "/demo/opencv/data.h", "/demo/xgboost/data.h", "/demo/xtensor/data.h"})
    EXPECT_FALSE(catalog->isLibraryHeader(path)) << path;
  for (const char* path : {"/vendor/dlib/svm/function.h", "/vendor/mlpack.hpp",
                           "/vendor/opencv2/ml.hpp", "/vendor/xgboost/c_api.h"})
    EXPECT_TRUE(catalog->isLibraryHeader(path)) << path;
}

TEST_F(Models, TheManualHasEveryEffect) {
  const std::string page = manual();
  for (const ir::PrimitiveInfo& effect : ir::primitives)
    EXPECT_NE(page.find("`" + std::string(effect.name) + "("), std::string::npos) << effect.name;
}

TEST_F(Models, TheManualsLibraryIsUnderstoodOnceItHasAModel) {
  const Strings sources = blocksOf(manual(), "cpp");
  put("acme/learn.h", sources.at(0));
  put("train.cpp", sources.at(1));
  EXPECT_EQ(run("leakproof check train.cpp").status, 2);

  put(".leakproof-models.yaml", blocksOf(manual(), "yaml").at(0));
  EXPECT_EQ(run("leakproof check train.cpp").findings(), Strings{"train.cpp:6 fit-before-split"});
  edit("train.cpp", "  scaler.fit(all);\n  scaler.apply(all);\n", "");
  EXPECT_EQ(run("leakproof check --require-pipeline train.cpp").status, 0);
}

TEST_F(Models, ACallWithoutAModelIsNamedWhereThePipelineIsLost) {
  put("mine/learn.h", "#include <vector>\nnamespace mine {\nusing Rows = std::vector<double>;\n"
                      "double teach(const Rows&);\ndouble judge(double, const Rows&);\n}\n");
  put(".leakproof-models.yaml", "version: 1\nlibrary: mine\nnamespaces: [mine]\ncalls:\n"
                                "  - {function: teach, args: x, returns: train(x)}\n");
  put("train.cpp",
      "#include \"mine/learn.h\"\n#include <iostream>\nint main() {\n  mine::Rows rows;\n"
      "  for (double x; std::cin >> x;) rows.push_back(x);\n"
      "  return mine::judge(mine::teach(rows), rows) > 0;\n}\n");
  const Output output = run("leakproof check train.cpp");
  EXPECT_NE(output.err.find("rows go into 'judge', which has no model"), std::string::npos)
      << output.err;
}

TEST_F(Models, NoVerdictRestsOnAMatrixCallWithoutAModel) {
  put("mine/table.h", "namespace mine {\nstruct Table {};\nTable read();\nTable turn(Table);\n"
                      "Table part(Table, int, int);\ndouble judge(Table, Table);\n}\n");
  const std::string models =
      std::string(head) +
      "classes:\n  - {class: Table, is: matrix}\ncalls:\n"
      "  - {function: read, does: [let x = nothing(), 'load(x, 0, 0)'], returns: x}\n"
      "  - {function: part, args: 'x, first, n', returns: 'slice(x, 0, first, n)'}\n"
      "  - {function: judge, args: 'a, b',\n"
      "     returns: 'score(predict(train(a), slice(b, 1, 1, 4), 0), select(b, 1, 0))'}\n";
  put("train.cpp", "#include \"mine/table.h\"\nint main() {\n  auto x = turn(mine::read());\n"
                   "  return judge(part(x, 0, 80), part(x, 80, 20)) > 0;\n}\n");
  put(".leakproof-models.yaml", models);
  const Output output = run("leakproof check train.cpp");
  EXPECT_EQ(output.status, 2);
  EXPECT_NE(output.err.find("'turn' has no model"), std::string::npos) << output.err;

  put(".leakproof-models.yaml", models + "  - {function: turn, args: x, returns: mix(x)}\n");
  EXPECT_EQ(run("leakproof check --require-pipeline train.cpp").status, 0);
}

TEST_F(Models, OurOwnLibraryIsFollowed) {
  const auto check = [&](const std::string& step, const std::string& evaluation) {
    put("train.cpp", R"(#include <leakproof/leakproof.h>
      #include <fstream>
      #include <iostream>
      int main() {
        Eigen::MatrixXd x(100, 3);
        Eigen::VectorXd y(100);
        std::ifstream in("rows.txt");
        for (int i = 0; i < 100; ++i) in >> x(i, 0) >> x(i, 1) >> x(i, 2) >> y(i);
        )" + step + R"(
        leakproof::Dataset data(x, y);
        const leakproof::Model model = leakproof::majorityModel();
        )" + evaluation + "\n}\n");
    return run("leakproof check --require-pipeline train.cpp -- -I" LEAKPROOF_DOCS
               "/../runtime/include -I/usr/include/eigen3");
  };
  const std::string centre = "x.rowwise() -= x.colwise().mean();";
  const std::string folds = "std::cout << crossValidate(data, model).score();";
  const std::string reserved = "data.reserved = splitRows(data).test;"
                               "std::cout << scoreFitted(data, {fit(data, model)}).score();";
  EXPECT_EQ(check(centre, folds).findings(), Strings{"train.cpp:9 fit-before-cv"});
  EXPECT_EQ(check(centre, reserved).findings(), Strings{"train.cpp:9 fit-before-split"});
  EXPECT_EQ(check("x /= 255;", folds).status, 0);
  EXPECT_EQ(check("x /= 255;", reserved).status, 0);
}

TEST_F(Models, XtensorIsReadThoughClang19FindsItAmbiguous) {
  put("mean.cpp", "#include <xtensor/xarray.hpp>\n"
                  "int main() { return xt::xarray<int>{1, 2}.shape()[0]; }\n");
  const Output output = run("leakproof check mean.cpp");
  EXPECT_EQ(output.status, 0);
  EXPECT_EQ(output.err.find("could not be read"), std::string::npos) << output.err;
}

} // namespace
} // namespace leakproof::testing
