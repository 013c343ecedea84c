#include "test/tool/confirm/confirming.h"

namespace leakproof::testing {
namespace {

struct Case {
  std::string program;
  std::string flags;
  Strings verdicts;
  bool beatsChance;
  /// The program prints the score that is to be reported, and nothing else.
  bool printsScore = false;
};

std::ostream& operator<<(std::ostream& out, const Case& each) { return out << each.program; }

class Verdicts : public Confirm, public ::testing::WithParamInterface<Case> {};

TEST_P(Verdicts, AreThoseOfTheProgram) {
  const Confirmed result = confirm(GetParam().program + ".cpp -- -std=c++17 " + GetParam().flags);
  EXPECT_EQ(result.verdicts, GetParam().verdicts) << result.out << result.err;
  EXPECT_EQ(result.beatsChance(), GetParam().beatsChance) << result.out;
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out.find("Not measured"), std::string::npos) << result.out;
  if (!GetParam().printsScore) return;
  const Output plain = run("c++ -w " + GetParam().program + ".cpp -o plain && ./plain");
  EXPECT_NEAR(result.number("score"), std::stod(plain.out), 1e-5);
}

std::string nameOf(const ::testing::TestParamInfo<Case>& info) { return info.param.program; }

INSTANTIATE_TEST_SUITE_P(
    Plain, Verdicts,
    ::testing::Values(
        Case{"two_fits",
             "-O1",
             {"fit-before-split confirmed harmless", "fit-before-split confirmed inflated"},
             true},
        Case{"raw_arrays", "-std=c++11", {"fit-before-cv confirmed harmless"}, false},
        Case{"flat_matrix", "", {"fit-before-split confirmed harmless"}, false},
        Case{"pointers", "", {"fit-on-test confirmed harmless"}, false},
        Case{"copies", "-O1", {"resample-before-split confirmed inflated"}, true},
        Case{"by_position", "-O1", {"resample-before-split confirmed inflated"}, true},
        Case{"trained_on_all", "-O1", {"train-test-overlap confirmed inflated"}, true},
        Case{"shuffled_series", "-O1", {"shuffled-time-series confirmed inflated"}, false},
        Case{"label_kept", "", {"target-in-features confirmed inflated"}, true},
        Case{"picking", "", {"test-set-selection confirmed inflated"}, true},
        Case{"while_parsing", "", {"fit-before-split confirmed harmless"}, false, true},
        Case{"derived_feature", "-O1", {"target-in-features confirmed inflated"}, true, true},
        Case{"drowned_label", "", {"target-in-features confirmed"}, false},
        Case{"two_files", "", {"fit-before-split confirmed harmless"}, false, true},
        Case{"returns", "", {"shuffled-time-series confirmed harmless"}, false},
        Case{"window_starts", "", {"shuffled-time-series confirmed"}, false},
        Case{"commonest", "", {"fit-before-split confirmed harmless"}, false},
        Case{"kept_model", "", {"train-test-overlap confirmed harmless"}, false},
        Case{"loop_too_far", "", {"train-test-overlap confirmed inflated"}, true},
        Case{"words", "", {"fit-before-split confirmed harmless"}, false},
        Case{"smote_folds", "-O1", {"resample-before-split confirmed inflated"}, true},
        Case{"class_by_class", "-O1", {"resample-before-split confirmed inflated"}, true},
        Case{"by_class", "", {"fit-before-cv confirmed harmless"}, false, true},
        Case{"stopped_early", "", {"test-set-selection confirmed harmless"}, false, true},
        Case{"freed", "", {"fit-before-split confirmed harmless"}, false},
        Case{"sorted_by_class", "-O1", {"resample-before-split confirmed inflated"}, true},
        Case{"by_category", "", {"fit-before-split confirmed inflated"}, true},
        Case{"lines_first", "", {"fit-before-split confirmed harmless"}, false},
        Case{"frame", "", {"fit-before-split confirmed harmless"}, false},
        Case{"optional_cells", "", {"fit-before-split confirmed harmless"}, false},
        Case{"scaled_series", "", {"fit-before-split confirmed harmless"}, false, true},
        Case{"threshold_in_folds", "", {"test-set-selection confirmed harmless"}, true, true},
        Case{"fence", "", {"fit-before-split confirmed harmless"}, false}),
    nameOf);

INSTANTIATE_TEST_SUITE_P(
    Libraries, Verdicts,
    ::testing::Values(Case{"with_dlib", "", {"fit-before-cv confirmed harmless"}, false},
                      Case{"with_opencv",
                           "-I/usr/include/opencv4",
                           {"fit-before-split confirmed harmless"},
                           false},
                      Case{"with_libsvm", "-lsvm", {"fit-before-cv confirmed harmless"}, false}),
    nameOf);

#if __has_include(<torch/csrc/api/include/torch/torch.h>)
INSTANTIATE_TEST_SUITE_P(Torch, Verdicts,
                         ::testing::Values(Case{"with_torch",
                                                "-ltorch_cpu -lc10",
                                                {"fit-before-split confirmed harmless"},
                                                false}),
                         nameOf);
#endif

#ifdef LEAKPROOF_MLPACK_INCLUDE
INSTANTIATE_TEST_SUITE_P(Mlpack, Verdicts,
                         ::testing::Values(Case{"with_mlpack",
                                                "-isystem " LEAKPROOF_MLPACK_INCLUDE " -larmadillo",
                                                {"fit-before-cv confirmed harmless"},
                                                false}),
                         nameOf);
#endif

} // namespace
} // namespace leakproof::testing
