// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "erasure.hpp"

#include <isa-l/erasure_code.h>

#include <stdexcept>

#include "cipherlane/base/bytes.hpp"

namespace cipherlane::link {
namespace {

constexpr std::size_t kTableBytesPerCoefficient = 32;

/// The weight of each data shard in each parity shard, row by row. It is a Cauchy matrix, so every
/// square part of it has an inverse, and any parity can stand in for any data.
Bytes weights(const Shards& parity, const Shards& data) {
  Bytes matrix;
  matrix.reserve(parity.size() * data.size());
  for (const Shard& row : parity) {
    for (const Shard& column : data) {
      matrix.push_back(gf_inv(static_cast<std::uint8_t>(row.position ^ column.position)));
    }
  }
  return matrix;
}

std::vector<std::uint8_t*> pointers(const Shards& shards) {
  std::vector<std::uint8_t*> result;
  result.reserve(shards.size());
  for (const Shard& shard : shards) {
    result.push_back(shard.bytes);
  }
  return result;
}

/// outputs = matrix * inputs, over GF(2^8).
void multiply(Bytes matrix, const Shards& inputs, const Shards& outputs, std::size_t size) {
  const int columns = static_cast<int>(inputs.size());
  const int rows = static_cast<int>(outputs.size());
  Bytes tables(kTableBytesPerCoefficient * matrix.size());
  ec_init_tables(columns, rows, matrix.data(), tables.data());
  ec_encode_data(static_cast<int>(size), columns, rows, tables.data(), pointers(inputs).data(),
                 pointers(outputs).data());
}

}  // namespace

void encode_parity(const Shards& data, const Shards& parity, std::size_t size) {
  multiply(weights(parity, data), data, parity, size);
}

void recover_data(const Shards& data, const Shards& parity, const Shards& missing,
                  std::size_t size) {
  // Taking the known data out of the parity leaves a system only as large as the loss.
  Bytes buffer(parity.size() * size);
  Shards remainders = parity;
  for (std::size_t row = 0; row < parity.size(); ++row) {
    remainders[row].bytes = &buffer[row * size];
  }
  if (!data.empty()) {
    encode_parity(data, remainders, size);
  }
  for (std::size_t row = 0; row < parity.size(); ++row) {
    std::uint8_t* remainder = remainders[row].bytes;
    const std::uint8_t* received = parity[row].bytes;
    for (std::size_t i = 0; i < size; ++i) {
      remainder[i] ^= received[i];
    }
  }

  Bytes system = weights(parity, missing);
  Bytes inverse(system.size());
  if (gf_invert_matrix(system.data(), inverse.data(), static_cast<int>(missing.size())) != 0) {
    throw std::logic_error("a Cauchy matrix has no inverse");
  }
  multiply(std::move(inverse), remainders, missing, size);
}

}  // namespace cipherlane::link
