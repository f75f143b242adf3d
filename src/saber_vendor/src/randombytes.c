// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "randombytes.h"

#include <oqs/oqs.h>

// Saber draws from the same generator as the KEMs of liboqs, which ends the process if it fails.
int randombytes(uint8_t* output, size_t n) {
  OQS_randombytes(output, n);
  return 0;
}
