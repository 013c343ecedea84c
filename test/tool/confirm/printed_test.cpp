// Reading data files and printed scores.
#include "tool/confirm/printed/data_set.h"
#include "tool/confirm/printed/groups.h"
#include "tool/confirm/printed/literals.h"
#include "tool/confirm/printed/printed_score.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace leakproof::confirm {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string scoreIn(const std::string& output, ScoreOptions options = {}) {
  try {
    const PrintedScore score(output, std::move(options));
    EXPECT_DOUBLE_EQ(score.in(output), score.mention().score()) << output;
    return fmt::format("{} {} {:.3f}", nameOf(score.mention().role), nameOf(score.mention().metric),
                       score.mention().score());
  } catch (const Unmeasurable& reason) {
    return reason.what();
  }
}

TEST(PrintedScore, IsTheLastHeldOutOne) {
  for (const auto& [output, expected] : std::vector<std::pair<std::string, std::string>>{
           {"Test accuracy: 94.85%\nTrain accuracy: 99%", "test accuracy 0.948"},
           {"\x1b[32mAccuracy\x1b[0m (k=3): 0.9 +/- 0.02\r\n", "held-out accuracy 0.900"},
           {"epoch 9 loss 0.3 test acc 0.7\nAccuracy on 30 samples: 93", "held-out accuracy 0.930"},
           {"Accuracy: train 0.99, test 0.91", "test accuracy 0.910"},
           {"train_acc=1.0 valAcc=0.8", "validation accuracy 0.800"},
           {"Got 27/30 correct on the test set", "test accuracy 0.900"},
           {"Correct: 27 out of 30", "held-out accuracy 0.900"},
           {"Test set\nAccuracy:\n0.8\nTraining set\nAccuracy:\n0.9", "test accuracy 0.800"},
           {"Enter the file to test:\nAccuracy 0.7", "held-out accuracy 0.700"},
           {"Training...\nAccuracy after training: 0.75", "held-out accuracy 0.750"},
           {"fold 1 accuracy 0.5\nfold 2 accuracy 0.7\nmean accuracy 0.6", "folds accuracy 0.600"},
           {"accuracy 0.8\nclass 1 accuracy 1.0\nF1 0.7", "held-out accuracy 0.800"},
           {"Test error rate: 4.0 %", "test accuracy 0.960"},
           {"Acurácia no teste: 81.5%", "test accuracy 0.815"},
           {"Mean squared error on test data: 1.6e1", "test rmse 4.000"},
           {"RMSE: inf%  R-Square: -nan%  MSE: 16.00%  MAE: inf%", "held-out rmse 4.000"},
           {"R-Square: 0.25  MAE: 9", "held-out r2 0.250"},
           {"RMSE 3.5, R^2 = -0.25", "held-out r2 -0.250"},
           {R"({"test_auc": 0.71, "rounds": 40})", "test auc 0.710"},
           {"accurate 60 out of 100\nAccuracy 60%\nR2 0.5\nRMSE 3", "held-out r2 0.500"},
           {"R2 0.5\nRMSE 3\nAccuracy 60%", "held-out accuracy 0.600"},
           {"accuracy is 0.63%\nthe best has an accuracy of 0.92%", "held-out accuracy 0.920"},
           {"epoch 1 accuracy 12%\ntest accuracy 0.9%", "test accuracy 0.009"},
           {"Test error rate: 0.8%", "test accuracy 0.992"},
           {"0.85\n", "held-out accuracy 0.850"}})
    EXPECT_EQ(scoreIn(output), expected) << output;
}

TEST(PrintedScore, IsNeverAGuess) {
  EXPECT_THAT(scoreIn("tree accuracy 0.9\nforest accuracy 0.95"),
              HasSubstr("'tree accuracy 0.9', 'forest accuracy 0.95'; pick one with --score"));
  EXPECT_THAT(scoreIn("training accuracy 0.9"), HasSubstr("only training scores"));
  EXPECT_THAT(scoreIn("read 150 rows\n0 errors"), HasSubstr("prints no score"));
  EXPECT_THAT(scoreIn("swapped. Correct range: low = 0.50\nbye"), HasSubstr("prints no score"));
  EXPECT_THAT(scoreIn("a 1", {std::regex("b")}), HasSubstr("no line of the output matches"));
  EXPECT_THROW(PrintedScore("test accuracy 0.9", {}).in("train accuracy 0.9"), Unmeasurable);
}

TEST(PrintedScore, FollowsAPattern) {
  const std::string output = "tree accuracy 90%\nforest accuracy 95%\nrun 3 gave 0.6 in 2.5 s";
  EXPECT_EQ(scoreIn(output, {std::regex("tree")}), "held-out accuracy 0.900");
  EXPECT_EQ(scoreIn(output, {std::regex(R"(run \d+ gave (\S+))"), Metric::Auc}),
            "held-out auc 0.600");
  EXPECT_EQ(scoreIn(output, {std::regex(R"(run \d+ gave)")}), "held-out accuracy 0.600");
}

TEST(DataFile, MayHaveASampleInEachColumn) {
  std::string sizes = "size", labels = "label";
  for (int i = 0; i < 60; ++i) {
    sizes += fmt::format(",{}", i);
    labels += fmt::format(",{}", i % 2);
  }
  const DataFile file("f", "2,60\n" + sizes + "\n" + labels + "\n");
  EXPECT_EQ(file.rows(), 60U);
  EXPECT_EQ(file.columnNamed("label"), 1U);
  EXPECT_THAT(file.with({{0, 1, "a"}, {59, 0, "b"}}), HasSubstr(",58,b\nlabel,a,1,"));
}

TEST(Literals, MakeOneTableOfBothSides) {
  const auto list = [](int rows, fmt::format_string<int&> row) {
    std::string text = "{";
    for (int i = 0; i < rows; ++i) text += fmt::format(row, i);
    return text + "};\n";
  };
  const std::string text = "// " + list(40, "{{{}, 1}},") + list(50, "{},") +
                           list(16, "Row{{{{{}.5f, -1e-3}}}}, /* }} */") + list(16, "Kind::K{},") +
                           list(9, R"({{{}, 2, "a,}}"}},)") + "/* open";
  const DataFiles tables = tableInSources({{"a.h", text}, {"b.h", "{{{{{{{{{{ '"}});
  ASSERT_EQ(tables.size(), 1U);
  EXPECT_EQ(tables[0].rows(), 25U);
  EXPECT_EQ(tables[0].number(3, 0), 3.5);
  EXPECT_EQ(tables[0].text(3, 2), "Kind::K3");
  EXPECT_EQ(tables[0].text(24, 2), R"("a,}")");
  EXPECT_THAT(tables[0].with({{0, 2, "X"}, {15, 0, "7"}}),
              HasSubstr("Row{{7, -1e-3}}, /* } */};\n{X,"));
}

TEST(DataFile, ComesAsPeopleSaveIt) {
  const auto table = [](const std::string& head, fmt::format_string<int, const char*> row,
                        const char* first = "no") {
    std::string text = head;
    for (int i = 0; i < 12; ++i)
      text += fmt::format(row, int{i},
                          static_cast<const char*>(i == 0  ? first
                                                   : i % 2 ? "yes"
                                                           : "no"));
    return text;
  };
  const std::vector<std::pair<std::string, std::string>> layouts{
      {"", "{}.5,{}\n"},
      {"\xEF\xBB\xBFsize,sick\r\n", "{}.5,{}\r\n"},
      {"size;sick\n", "{},5;{}\n"},
      {"Export of 3 May\t\n\nsize\tsick\n", "{}.5\t{}\n\n"},
      {"\"note, long\",\"size\",\"sick\"\n", "\"a \"\"b\"\",\nc\",{}.5,{}\n"},
      {"# made by hand\n", "  {}.5   {} \n"},
      {"size,sick,\n", "{}.5, {},\r"},
      {"size|sick\n", "r|{}.5|{}\n"}};
  for (const auto& [head, row] : layouts) {
    const DataFile file("data", table(head, fmt::runtime(row)));
    const std::size_t label = file.columnNamed("-1");
    ASSERT_EQ(file.rows(), 12U) << row;
    EXPECT_EQ(file.number(11, label - 1), 11.5) << row;
    EXPECT_EQ(file.with({{0, label, "maybe"}}), table(head, fmt::runtime(row), "maybe"));
    if (head.find("sick") != std::string::npos) {
      EXPECT_EQ(file.columnNamed("Sick"), label) << row;
    }
  }
}

TEST(DataFile, NamesWhatIsWrong) {
  const auto failsWith = [](const std::string& text) {
    return ThrowsMessage<std::runtime_error>(HasSubstr(text));
  };
  const DataFile file("data", "a,b\n1,2\n3,4\n5,6\n7,8\n");
  EXPECT_THAT([&] { file.columnNamed("c"); }, failsWith("its columns are a, b"));
  EXPECT_THAT([&] { file.columnNamed("3"); }, failsWith("it has 2"));
  EXPECT_THAT([&] { file.columnNamed("0"); }, failsWith("counted from 1"));
  EXPECT_THAT([] { DataFile("data", ""); }, failsWith("fewer than 4 rows"));
  EXPECT_THAT([] { DataFile("data", std::string("a\0,\0", 4)); }, failsWith("UTF-16"));
}

TEST(DataSet, MovesOnlyLabelsAndLeavesGaps) {
  const DataFiles files{{"data", "x,y\n1,a\n2,?\n3,b\n4,b\n5,c\n6,b\n"}};
  const DataSet data(files, {1});
  const DataFile shuffled("data", data.shuffled(Random(1)).at("data"));
  EXPECT_NE(shuffled.with({}), files[0].with({}));
  EXPECT_EQ(countsIn(shuffled, 1), countsIn(files[0], 1));
  EXPECT_EQ(shuffled.text(1, 1), "?");
  for (std::size_t row = 0; row < 6; ++row) EXPECT_EQ(shuffled.number(row, 0), row + 1);
  EXPECT_DOUBLE_EQ(data.constantScore(Metric::Accuracy), 0.6);
}

TEST(DataSet, TakesAOneHotLabelAsOne) {
  const DataFiles files{
      {"data", "7,1,1,0,0\n8,1,0,1,0\n9,0,0,0,1\n6,0,0,1,0\n5,1,1,0,0\n4,0,0,1,0\n"}};
  for (const std::size_t column : {2, 3, 4}) {
    const DataSet data(files, {column});
    EXPECT_EQ(data.describe(), "columns 3 to 5 of data");
    EXPECT_DOUBLE_EQ(data.constantScore(Metric::Accuracy), 0.5);
    for (const Files& changed : {data.shuffled(Random(1)), data.allShuffled(Random(1))}) {
      const DataFile shuffled("data", changed.at("data"));
      EXPECT_NE(shuffled.with({}), files[0].with({}));
      for (std::size_t row = 0; row < 6; ++row)
        EXPECT_EQ(shuffled.number(row, 2) + shuffled.number(row, 3) + shuffled.number(row, 4), 1);
    }
  }
  EXPECT_EQ(DataSet(files, {1}).describe(), "column 2 of data");
}

TEST(Groups, AreHintedAtOnlyForAnIdentifier) {
  std::string text = "age,visitor,y\n";
  for (int i = 0; i < 90; ++i) text += fmt::format("{},v{},{}\n", 20 + i % 31, i / 3, i / 45);
  EXPECT_THAT(hintAtGroups({"data", text}), HasSubstr("column 'visitor' looks like"));
  text = "age,y\n";
  for (int i = 0; i < 90; ++i) text += fmt::format("{},{}\n", 20 + i % 31, i / 45);
  EXPECT_EQ(hintAtGroups({"data", text}), "");
}

} // namespace
} // namespace leakproof::confirm
