#include "checks/program/command.h"
#include "test/checks/program/workspace.h"

#include <sstream>

namespace leakproof::program {
namespace {

class Command : public testing::Workspace {
protected:
  /// The flags without the default language, with the workspace as `.`.
  std::string flagsOf(const std::string& line, const std::string& file = "a.cpp") const {
    CompileCommand command{root, root + "/" + file};
    std::istringstream words(line);
    for (std::string word; words >> word;) command.arguments.push_back(word);
    std::string text;
    for (std::string flag : parserFlags(command)) {
      if (const std::size_t at = flag.find(root); at != std::string::npos)
        flag.replace(at, root.size(), ".");
      if (flag != "-xc++" && flag != "-std=gnu++17") text += (text.empty() ? "" : " ") + flag;
    }
    return text;
  }
};

TEST_F(Command, KnowsEachSpellingOfAnOption) {
  put("a.h", "");
  for (const auto& [given, meant] : {
           std::pair{"-Wp,-DA,-DB,-MD,a.d", "-DA -DB"},
           {"--define-macro=A --define-macro B --undefine-macro=C", "-DA -DB -UC"},
           {"-D A=1,2", "-DA=1,2"},
           {"--include=a.h --include b.h --imacros=a.h", "-include./a.h -includeb.h -imacros./a.h"},
           {"-Xpreprocessor -D -Xpreprocessor A -Xclang -include -Xclang a.h", "-DA -include./a.h"},
           {"--include-directory=a --include-directory-after b", "-I./a -idirafter./b"},
           {"-iprefix /opt/ -iwithprefixbefore a", "-I/opt/a"},
           {"--std c++20 -target arm64 --sysroot /s", "--target=arm64 --sysroot=/s -std=c++20"},
           {"-fopenmp=libomp -ffast-math -mavx2 -pthread", "-fopenmp -ffast-math -mavx2 -pthread"},
           {"--language=c", "-std=gnu17 -xc"},
       })
    EXPECT_EQ(flagsOf(std::string("g++ ") + given), meant) << given;
}

TEST_F(Command, DoesNotTakeAnotherOptionsValueForAFlag) {
  EXPECT_EQ(flagsOf("g++ -MT -Done -o -Itwo -Xlinker -Dthree -Xclang -include-pch -Xclang a.pch "
                    "/Users/a.cpp /Data/b.o -fno-gnu-unique @a.o.modmap"),
            "");
}

TEST_F(Command, OpensFilesOfOptions) {
  put("inner.rsp", "-DB\n@inner.rsp");
  put("outer.rsp", "-D'A=x y' @inner.rsp");
  EXPECT_EQ(flagsOf("g++ @outer.rsp"), "@./inner.rsp -DA=x y -DB");
}

TEST_F(Command, ReadsTheOptionsOfNvcc) {
  put("includes.rsp", "-I\"a\" -isystem=/b");
  EXPECT_EQ(flagsOf("nvcc -forward-unknown-to-host-compiler --options-file includes.rsp -DA,B "
                    "-Xcompiler=-fPIC,-DC -gencode arch=compute_70 -std c++14 -x cu"),
            "-I./a -isystem/b -DA -DB -DC -D__CUDACC__ -std=c++14");
  EXPECT_EQ(flagsOf("c++", "a.cu"), "-D__CUDACC__");
}

} // namespace
} // namespace leakproof::program
