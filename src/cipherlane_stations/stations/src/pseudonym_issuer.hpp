// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cipherlane/base/stock.hpp"
#include "cipherlane/pq/trust.hpp"

namespace cipherlane::stations {

/// Issues pseudonyms while a run goes on.
///
/// Real vehicles get theirs long before they drive, so this work is no part of an experiment. But
/// a signature key takes milliseconds to make, which would show as latency, or slow a simulation.
/// So other threads keep some keys ready. With a pool, they also sign each RSU's next certificate.
class PseudonymIssuer {
 public:
  /// A `pool` is a folder in which the keys are kept, to serve again in the next run. Only a
  /// simulation may have one, as its keys protect nothing. Within a run no key serves twice.
  PseudonymIssuer(pq::Authority authority, pq::Validity validity, const StockPlan& plan,
                  std::optional<std::filesystem::path> pool);

  pq::Identity issue(std::string_view rsu);

 private:
  using Batch = std::vector<pq::Identity>;

  pq::Identity take_spare();
  Batch make(std::size_t count) const;
  Batch next_of_pool();

  const pq::Authority authority_;
  const pq::Validity validity_;
  const std::optional<std::filesystem::path> pool_;
  const bool signs_ahead_;
  std::atomic<std::size_t> batches_begun_ = 0;
  Batch batch_;
  Stock<Batch> batches_;
  std::map<std::string, std::future<pq::Identity>> next_;  ///< By RSU.
};

}  // namespace cipherlane::stations
