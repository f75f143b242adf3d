// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include "cipherlane/fuzzing/target.hpp"

namespace fs = std::filesystem;
namespace fuzzing = cipherlane::fuzzing;
using cipherlane::Bytes;

#ifdef CIPHERLANE_LIBFUZZER

/// `--seeds=FOLDER` writes the seeds there first. libFuzzer leaves flags with two dashes alone.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  constexpr std::string_view kFlag = "--seeds=";
  for (int i = 1; i < *argc; ++i) {
    const std::string_view argument = (*argv)[i];
    if (argument.substr(0, kFlag.size()) != kFlag) {
      continue;
    }
    const fs::path folder = argument.substr(kFlag.size());
    fs::create_directories(folder);
    int number = 0;
    for (const Bytes& seed : fuzzing::seeds()) {
      fuzzing::require(fuzzing::run(seed), "a seed gets all the way through");
      std::ofstream(folder / ("seed-" + std::to_string(++number)), std::ios::binary)
          << cipherlane::ByteView(seed).to_text();
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzzing::run({data, size});
  return 0;
}

#else

/// Runs the seeds, and then the files that it is given.
int main(int argc, char** argv) {
  int number = 0;
  for (const Bytes& seed : fuzzing::seeds()) {
    std::fprintf(stderr, "seed-%d\n", ++number);
    fuzzing::require(fuzzing::run(seed), "a seed gets all the way through");
  }
  for (int i = 1; i < argc; ++i) {
    std::fprintf(stderr, "%s\n", argv[i]);
    std::ifstream file(argv[i], std::ios::binary);
    fuzzing::require(file.is_open(), "the input can be read");
    fuzzing::run(Bytes(std::istreambuf_iterator<char>(file), {}));
  }
  return 0;
}

#endif
