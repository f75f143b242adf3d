// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "makers.hpp"

int main(int argc, char** argv) {
  return cipherlane::nodes::run(cipherlane::nodes::CIPHERLANE_MAKE_NODE, argc, argv);
}
