// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>

#include "cipherlane/pq/trust.hpp"
#include "scribe.hpp"

namespace cipherlane::stations {

/// Follows trust.pub while a station runs, so that a revocation needs no restart.
class TrustWatch {
 public:
  /// `scribe` outlives it.
  TrustWatch(const Settings& settings, pq::Trust trust, Scribe& scribe);

  /// Reads the file. If that revokes more than before, gives it to each role that is not null.
  template <typename... Roles>
  void update(Roles*... roles) {
    if (read()) {
      ((roles != nullptr ? roles->handle_trust(trust_, scribe_.host().now()) : void()), ...);
    }
  }

 private:
  bool read();

  std::filesystem::path file_;
  pq::Trust trust_;
  Bytes encoded_;
  Scribe& scribe_;
  bool failed_ = false;  ///< The last time.
};

}  // namespace cipherlane::stations
