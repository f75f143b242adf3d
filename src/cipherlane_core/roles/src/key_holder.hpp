// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cipherlane/he/decryptor.hpp"
#include "cipherlane/he/noise.hpp"
#include "cipherlane/pq/secret.hpp"
#include "cipherlane/roles/privacy.hpp"
#include "cipherlane/roles/result.hpp"
#include "cipherlane/roles/seen_rounds.hpp"
#include "messages.hpp"

namespace cipherlane::roles {

/// Checks and decrypts sums, and keeps each site's advisory. The TMC has one, or else each RSU, so
/// a sum meets the same checks wherever it is decrypted.
class KeyHolder {
 public:
  /// `output` and `drops` outlive it. Throws a ConfigError for a key that does not fit.
  KeyHolder(const Config& config, const pq::Secret& he_secret_key, KeyHolderOutput& output,
            Drops& drops);

  /// What the RSU is to be told of its sum.
  struct Answer {
    bool new_status = false;
    std::optional<Verdict> verdict{};
  };

  /// Gives the result to the output, unless the sum is dropped or is a `probe`.
  Answer handle_sum(std::size_t site, Round round, std::uint32_t reporters, ByteView sum,
                    bool probe, Time now);
  /// Adds sums of the region that `site` is in, and decrypts their total.
  std::optional<he::Values> decrypt_total(std::size_t site, const std::vector<he::Subtotal>& sums);

  /// An encoded `Status`.
  const Bytes& status(std::size_t site) const { return sources_[site].encoded_status; }
  const Counters& counters() const { return counters_; }

 private:
  /// What is kept of one RSU, across its links.
  struct Source {
    Status status;
    Bytes encoded_status;
    SeenRounds rounds{};
    Round newest = 0;
    std::optional<Smoother> smoother{};
  };

  std::optional<DropReason> admit(std::size_t site, Round round, std::uint32_t reporters,
                                  bool probe, Time now);
  bool decrypt(Result& result);
  void divide(Result& result) const;
  void smooth(Result& result);
  bool plausible(const std::optional<he::Values>& sums, std::size_t own_values,
                 std::uint32_t reporters);
  void advise(const Result& result);

  const Config config_;
  KeyHolderOutput& output_;
  Drops& drops_;
  const he::Decryptor decryptor_;
  const std::int64_t tolerance_;
  he::SecretRandom random_;
  std::vector<Source> sources_;
  Counters counters_ = {{"sums_decrypted", 0}, {"results_published", 0}};
};

}  // namespace cipherlane::roles
