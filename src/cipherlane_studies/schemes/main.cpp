// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

// Runs one experiment of the schemes study on one parameter set, so that the peak memory is its
// own.

#include <map>
#include <string>

#include "cipherlane/base/error.hpp"
#include "experiments.hpp"

namespace cipherlane::studies::schemes {
namespace {

/// For parameters that another library has chosen.
void look_up_security(const Options& options) {
  Line().set_lattice(options.number("ring_dimension"), options.number("modulus_bits")).print();
}

void run(const Options& options) {
  const std::map<std::string, void (*)(const Options&)> experiments = {
      {"partial_operations", partial_operations},
      {"lattice_operations", lattice_operations},
      {"partial_batch", partial_batch},
      {"lattice_batch", lattice_batch},
      {"noise_chain", noise_chain},
      {"bootstrapping", bootstrapping},
      {"plain_variance", plain_variance},
      {"lattice_variance", lattice_variance},
      {"paillier_round", paillier_round},
      {"core_round", core_round},
      {"security", look_up_security}};
  const auto found = experiments.find(options.text("run"));
  if (found == experiments.end()) {
    std::string names;
    for (const auto& [name, experiment] : experiments) {
      names += (names.empty() ? "" : ", ") + name;
    }
    throw ConfigError("run: '" + options.text("run") + "' is not one of " + names);
  }
  found->second(options);
}

}  // namespace
}  // namespace cipherlane::studies::schemes

int main(int argc, char** argv) {
  return cipherlane::studies::run_probe(argc, argv, cipherlane::studies::schemes::run);
}
