// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "run.hpp"

int main(int argc, char** argv) { return cipherlane::nodes::run(CIPHERLANE_NODE, argc, argv); }
