#include "tool/confirm/run/relocate.h"

#include <gtest/gtest.h>

namespace leakproof::sandbox {
namespace {

TEST(Relocate, MovesWholePathsOnly) {
  EXPECT_EQ(relocate("/src/a -I/src X=\"/src/b\"", "/src", "/R"),
            "/R/src/a -I/R/src X=\"/R/src/b\"");
  const std::string others = "/srcs /usr/src ./src $(TOP)/src ${top}/src -I/opt/src t.dir/src/a.o";
  EXPECT_EQ(relocate(others, "/src", "/R"), others);
}

TEST(Relocate, FindsAPathHoweverItIsEscaped) {
  EXPECT_EQ(relocate("/a/my\\ app /a/my$ app '/a/my app'", "/a/my app", "/R"),
            "/R/a/my\\ app /R/a/my$ app '/R/a/my app'");
}

} // namespace
} // namespace leakproof::sandbox
