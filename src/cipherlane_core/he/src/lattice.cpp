// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include "lattice.hpp"

#include "openfhe.hpp"
// The rest of OpenFHE comes after it.
#include <gen-cryptocontext.h>
#include <globals.h>
#include <scheme/bfvrns/gen-cryptocontext-bfvrns.h>
#include <scheme/bgvrns/gen-cryptocontext-bgvrns.h>
#include <scheme/ckksrns/gen-cryptocontext-ckksrns.h>
#include <version.h>

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "cipherlane/he/context.hpp"
#include "cipherlane/he/noise.hpp"

namespace cipherlane::he {

namespace fhe = lbcrypto;
using Poly = fhe::DCRTPoly;
using CryptoContext = fhe::CryptoContext<Poly>;

struct Lattice::Impl {
  Impl(CryptoContext crypto_context, fhe::PlaintextEncodings plaintext_encoding);

  CryptoContext context;
  fhe::PlaintextEncodings encoding;
  Ring ring;
};

struct LatticeKey::Impl {
  std::shared_ptr<const Lattice::Impl> lattice;
  fhe::PublicKey<Poly> public_key;
  fhe::PrivateKey<Poly> secret_key;
};

namespace {

constexpr std::uint32_t kSmallModulusBits = 50;

/// Keys are told apart by their fingerprints. One tag for all gives every serialized ciphertext of
/// a context the same skeleton.
constexpr const char* kKeyTag = "cipherlane";

/// A call may share it if it fills no table, and draws no randomness without `random_mutex`. That
/// holds for transforms, and for decrypting packed coefficients.
std::shared_mutex openfhe_mutex;
std::mutex random_mutex;

CryptoContext paper_context(Scheme scheme) {
  if (scheme == Scheme::kBfv) {
    fhe::CCParams<fhe::CryptoContextBFVRNS> settings;
    settings.SetSecurityLevel(fhe::HEStd_128_classic);
    settings.SetPlaintextModulus(kPaperPlaintextModulus);
    settings.SetMultiplicativeDepth(1);
    settings.SetScalingModSize(53);
    return fhe::GenCryptoContext(settings);
  }
  if (scheme == Scheme::kBgv) {
    fhe::CCParams<fhe::CryptoContextBGVRNS> settings;
    settings.SetSecurityLevel(fhe::HEStd_128_classic);
    settings.SetPlaintextModulus(kPaperPlaintextModulus);
    settings.SetMultiplicativeDepth(1);
    return fhe::GenCryptoContext(settings);
  }
  fhe::CCParams<fhe::CryptoContextCKKSRNS> settings;
  settings.SetSecurityLevel(fhe::HEStd_128_quantum);
  settings.SetMultiplicativeDepth(scheme == Scheme::kCkksMean ? 2 : 1);
  settings.SetScalingModSize(38);
  return fhe::GenCryptoContext(settings);
}

template <typename Kind>
fhe::CCParams<Kind> small_settings() {
  fhe::CCParams<Kind> settings;
  settings.SetSecurityLevel(fhe::HEStd_128_quantum);
  settings.SetMultiplicativeDepth(0);
  // No key is ever switched, but the hybrid technique would count an extra modulus against n.
  settings.SetKeySwitchTechnique(fhe::BV);
  return settings;
}

CryptoContext small_context(Scheme scheme, std::uint64_t plaintext_modulus) {
  if (scheme == Scheme::kBfv) {
    auto settings = small_settings<fhe::CryptoContextBFVRNS>();
    settings.SetPlaintextModulus(plaintext_modulus);
    settings.SetScalingModSize(kSmallModulusBits);
    return fhe::GenCryptoContext(settings);
  }
  if (scheme == Scheme::kBgv) {
    auto settings = small_settings<fhe::CryptoContextBGVRNS>();
    settings.SetPlaintextModulus(plaintext_modulus);
    settings.SetScalingTechnique(fhe::FIXEDMANUAL);
    settings.SetFirstModSize(kSmallModulusBits);
    return fhe::GenCryptoContext(settings);
  }
  auto settings = small_settings<fhe::CryptoContextCKKSRNS>();
  settings.SetScalingTechnique(fhe::FIXEDMANUAL);
  settings.SetFirstModSize(kSmallModulusBits);
  settings.SetScalingModSize(kSmallScaleBits);
  settings.SetCKKSDataType(fhe::COMPLEX);
  return fhe::GenCryptoContext(settings);
}

/// Counts the key-switching modulus too, as OpenFHE does, although no stored key uses it.
std::string security_level(const CryptoContext& context) {
  const auto parameters =
      std::dynamic_pointer_cast<fhe::CryptoParametersRNS>(context->GetCryptoParameters());
  const auto widest = parameters->GetKeySwitchTechnique() == fhe::HYBRID
                          ? parameters->GetParamsQP()
                          : parameters->GetElementParams();
  constexpr std::array<std::pair<fhe::SecurityLevel, const char*>, 6> kStrongestFirst = {{
      {fhe::HEStd_256_quantum, "HEStd_256_quantum"},
      {fhe::HEStd_256_classic, "HEStd_256_classic"},
      {fhe::HEStd_192_quantum, "HEStd_192_quantum"},
      {fhe::HEStd_192_classic, "HEStd_192_classic"},
      {fhe::HEStd_128_quantum, "HEStd_128_quantum"},
      {fhe::HEStd_128_classic, "HEStd_128_classic"},
  }};
  for (const auto& [level, label] : kStrongestFirst) {
    if (widest->GetModulus().GetMSB() <=
        fhe::StdLatticeParm::FindMaxQ(fhe::HEStd_ternary, level, context->GetRingDimension())) {
      return label;
    }
  }
  return "HEStd_NotSet";
}

void append_residues(const Poly& poly, Residues& out) {
  out.reserve(out.size() + poly.GetNumOfElements() * poly.GetRingDimension());
  for (const auto& tower : poly.GetAllElements()) {
    const auto& values = tower.GetValues();
    for (std::size_t i = 0; i < values.GetLength(); ++i) {
      out.push_back(values[i].ConvertToInt());
    }
  }
}

Coefficients coefficients_of(std::vector<Poly> pair) {
  const auto of = [](Poly& poly) {
    poly.SetFormat(Format::COEFFICIENT);
    Residues residues;
    append_residues(poly, residues);
    return residues;
  };
  return {of(pair.at(0)), of(pair.at(1))};
}

/// Reads one polynomial, and gives it in the form in which OpenFHE computes.
Poly make_poly(const CryptoContext& context, const std::uint64_t* residues, Format format) {
  Poly poly(context->GetElementParams(), format, true);
  for (auto& tower : poly.GetAllElements()) {
    for (std::uint32_t i = 0; i < tower.GetLength(); ++i) {
      tower[i] = *residues++;
    }
  }
  poly.SetFormat(Format::EVALUATION);
  return poly;
}

Ciphertext wrap(fhe::Ciphertext<Poly> value) {
  return Ciphertext(std::make_shared<Ciphertext::Impl>(Ciphertext::Impl{std::move(value)}));
}

}  // namespace

std::unique_lock<std::shared_mutex> lock_openfhe() { return std::unique_lock(openfhe_mutex); }

std::string openfhe_version() { return GetOPENFHEVersion(); }

int openfhe_threads() { return fhe::OpenFHEParallelControls.GetMachineThreads(); }

void Ciphertext::add(const Ciphertext& other) {
  const auto lock = lock_openfhe();
  impl_->value->GetCryptoContext()->EvalAddInPlace(impl_->value, other.impl_->value);
}

void Ciphertext::multiply(double factor) {
  const auto lock = lock_openfhe();
  impl_->value->GetCryptoContext()->EvalMultInPlace(impl_->value, factor);
}

void Ciphertext::flood() {
  constexpr std::uint64_t kWidth = std::uint64_t{1} << 20U;
  const auto lock = lock_openfhe();
  Poly& c0 = impl_->value->GetElements().at(0);
  // BGV keeps its errors in multiples of t.
  const std::uint64_t unit =
      std::dynamic_pointer_cast<fhe::CryptoParametersRNS>(impl_->value->GetCryptoParameters())
          ->GetNoiseScale();
  Poly error(c0.GetParams(), Format::COEFFICIENT, true);
  SecretRandom random;
  for (std::uint32_t i = 0; i < error.GetRingDimension(); ++i) {
    const std::uint64_t up = random.below(kWidth) * unit;
    const std::uint64_t down = random.below(kWidth) * unit;
    for (auto& tower : error.GetAllElements()) {
      const std::uint64_t modulus = tower.GetModulus().ConvertToInt();
      tower[i] = (up + modulus - down % modulus) % modulus;
    }
  }
  error.SetFormat(c0.GetFormat());
  c0 += error;
}

Coefficients Ciphertext::coefficients() const {
  const auto lock = lock_openfhe();
  return coefficients_of(impl_->value->GetElements());
}

Residues Ciphertext::residues() const {
  Residues residues;
  for (const Poly& poly : impl_->value->GetElements()) {
    append_residues(poly, residues);
  }
  return residues;
}

Lattice::Impl::Impl(CryptoContext crypto_context, fhe::PlaintextEncodings plaintext_encoding)
    : context(std::move(crypto_context)), encoding(plaintext_encoding) {
  context->Enable(fhe::PKE);
  context->Enable(fhe::LEVELEDSHE);
  // Each serialized ciphertext holds a copy of its context, which is dropped in favour of this
  // one. Rebuilding the copy's tables would be nearly all the cost of reading a report.
  fhe::DisablePrecomputeCRTTablesAfterDeserializaton();

  ring.dimension = context->GetRingDimension();
  for (const auto& tower : context->GetElementParams()->GetParams()) {
    ring.moduli.push_back(tower->GetModulus().ConvertToInt());
  }
  if (encoding != fhe::CKKS_PACKED_ENCODING) {
    ring.plaintext_modulus = context->GetCryptoParameters()->GetPlaintextModulus();
  }
  ring.error_deviation =
      std::dynamic_pointer_cast<fhe::CryptoParametersRNS>(context->GetCryptoParameters())
          ->GetDistributionParameter();
  ring.security_level = security_level(context);
  Poly(context->GetElementParams(), Format::COEFFICIENT, true).SwitchFormat();  // Fills its tables.
}

Lattice Lattice::paper(Scheme scheme) {
  const auto lock = lock_openfhe();
  // Slot packing writes a root of unity into the first context that uses it. OpenFHE would then
  // take an equal request for a new context, whose ciphertexts serialize differently.
  static std::map<Scheme, std::shared_ptr<const Impl>> made;
  auto& impl = made[scheme];
  if (!impl) {
    impl = std::make_shared<Impl>(
        paper_context(scheme), is_ckks(scheme) ? fhe::CKKS_PACKED_ENCODING : fhe::PACKED_ENCODING);
  }
  return Lattice(impl);
}

Lattice Lattice::small(Scheme scheme, std::uint64_t plaintext_modulus) {
  const auto lock = lock_openfhe();
  return Lattice(std::make_shared<Impl>(
      small_context(scheme, plaintext_modulus),
      is_ckks(scheme) ? fhe::CKKS_PACKED_ENCODING : fhe::COEF_PACKED_ENCODING));
}

const Ring& Lattice::ring() const { return impl_->ring; }

RawKeys Lattice::generate_keys() const {
  const auto lock = lock_openfhe();
  const auto pair = impl_->context->KeyGen();
  RawKeys keys;
  for (Poly poly : pair.publicKey->GetPublicElements()) {
    // The key may extend to the key-switching moduli, which encryption would drop each time.
    poly.DropLastElements(poly.GetNumOfElements() - impl_->ring.moduli.size());
    append_residues(poly, keys.public_key);
  }
  append_residues(pair.secretKey->GetPrivateElement(), keys.secret_key);
  return keys;
}

Ciphertext Lattice::rebuild(const Coefficients& coefficients, std::size_t slots) const {
  const std::shared_lock lock(openfhe_mutex);
  const CryptoContext& context = impl_->context;
  auto value = std::make_shared<fhe::CiphertextImpl<Poly>>(context, kKeyTag, impl_->encoding);
  value->SetElements({make_poly(context, coefficients.c0.data(), Format::COEFFICIENT),
                      make_poly(context, coefficients.c1.data(), Format::COEFFICIENT)});
  if (impl_->encoding == fhe::CKKS_PACKED_ENCODING) {
    value->SetSlots(slots);
    value->SetScalingFactor(std::ldexp(1.0, kSmallScaleBits));
  }
  return wrap(std::move(value));
}

LatticeKey::LatticeKey(const Lattice& lattice, const RawKeys& keys) {
  const auto lock = lock_openfhe();
  const CryptoContext& context = lattice.impl_->context;
  auto impl = std::make_shared<Impl>();
  impl->lattice = lattice.impl_;

  const std::uint64_t* residues = keys.public_key.data();
  impl->public_key = std::make_shared<fhe::PublicKeyImpl<Poly>>(context, kKeyTag);
  impl->public_key->SetPublicElements(
      {make_poly(context, residues, Format::EVALUATION),
       make_poly(context, residues + keys.public_key.size() / 2, Format::EVALUATION)});
  if (!keys.secret_key.empty()) {
    impl->secret_key = std::make_shared<fhe::PrivateKeyImpl<Poly>>(context);
    impl->secret_key->SetKeyTag(kKeyTag);
    impl->secret_key->SetPrivateElement(
        make_poly(context, keys.secret_key.data(), Format::EVALUATION));
  }
  impl_ = std::move(impl);
}

Ciphertext LatticeKey::encrypt(const Slots& slots) const {
  const auto lock = lock_openfhe();
  const Lattice::Impl& lattice = *impl_->lattice;
  fhe::Plaintext plaintext;
  if (lattice.encoding == fhe::CKKS_PACKED_ENCODING) {
    plaintext = lattice.context->MakeCKKSPackedPlaintext(slots, 1, 0, nullptr, slots.size());
  } else {
    Values values;
    for (const auto& slot : slots) {
      values.push_back(std::llround(slot.real()));
    }
    plaintext = lattice.encoding == fhe::PACKED_ENCODING
                    ? lattice.context->MakePackedPlaintext(values)
                    : lattice.context->MakeCoefPackedPlaintext(values);
  }
  return wrap(lattice.context->Encrypt(impl_->public_key, plaintext));
}

Coefficients LatticeKey::encrypt_zero() const {
  const std::shared_lock lock(openfhe_mutex);
  const std::lock_guard random(random_mutex);
  const auto scheme = impl_->lattice->context->GetScheme();
  return coefficients_of(std::move(*scheme->EncryptZeroCore(impl_->public_key)));
}

Slots LatticeKey::decrypt(const Ciphertext& ciphertext, std::size_t count) const {
  const Lattice::Impl& lattice = *impl_->lattice;
  std::shared_lock shared(openfhe_mutex, std::defer_lock);
  std::unique_lock alone(openfhe_mutex, std::defer_lock);
  lattice.encoding == fhe::COEF_PACKED_ENCODING ? shared.lock() : alone.lock();
  fhe::Plaintext plaintext;
  lattice.context->Decrypt(impl_->secret_key, ciphertext.impl_->value, &plaintext);
  plaintext->SetLength(count);
  if (lattice.encoding == fhe::CKKS_PACKED_ENCODING) {
    return plaintext->GetCKKSPackedValue();
  }
  // OpenFHE centres its results on zero: with t = 65537, 40000 comes back as -25537.
  const auto modulus = static_cast<std::int64_t>(lattice.ring.plaintext_modulus);
  Slots slots;
  for (const std::int64_t value : lattice.encoding == fhe::PACKED_ENCODING
                                      ? plaintext->GetPackedValue()
                                      : plaintext->GetCoefPackedValue()) {
    slots.emplace_back(static_cast<double>((value + modulus) % modulus));
  }
  return slots;
}

}  // namespace cipherlane::he
