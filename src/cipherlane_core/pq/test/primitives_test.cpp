// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <oqs/oqs.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>

#include "cipherlane/pq/aead.hpp"
#include "fixtures.hpp"
#include "kem.hpp"
#include "openssl.hpp"
#include "schedule.hpp"

extern "C" {
#include <saber_vendor/lightsaber.h>
}

namespace cipherlane::pq {
namespace {

/// NIST's AES-256 CTR_DRBG without a derivation function, from which the known answers were made.
class NistGenerator {
 public:
  static constexpr std::size_t kSeedBytes = 48;

  explicit NistGenerator(ByteView seed) { update(seed); }

  Bytes draw(std::size_t count) {
    Bytes bytes = blocks(count);
    update(Bytes(kSeedBytes));
    return bytes;
  }

 private:
  Bytes blocks(std::size_t count) {
    const Owned<EVP_CIPHER_CTX> aes(EVP_CIPHER_CTX_new());
    require(EVP_EncryptInit(aes.get(), EVP_aes_256_ecb(), state_.data(), nullptr) == 1, "AES");
    Bytes out((count + 15) / 16 * 16);
    for (std::size_t at = 0; at < out.size(); at += 16) {
      for (std::size_t i = kSeedBytes - 1; ++state_[i] == 0 && i > 32;) {
        --i;
      }
      int written = 0;
      require(EVP_EncryptUpdate(aes.get(), &out[at], &written, &state_[32], 16) == 1, "AES");
    }
    out.resize(count);
    return out;
  }

  void update(ByteView mixed) {
    state_ = blocks(kSeedBytes);
    for (std::size_t i = 0; i < kSeedBytes; ++i) {
      state_[i] ^= mixed[i];
    }
  }

  Bytes state_ = Bytes(kSeedBytes);  // the key, then the counter
};

Bytes counting(std::size_t size) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) {
    bytes[i] = static_cast<std::uint8_t>(i);
  }
  return bytes;
}

Bytes unhex(const std::string& text) {
  Bytes bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

/// The hex strings under `key` in a piece of JSON, in order.
std::vector<Bytes> values(const std::string& json, const std::string& key) {
  const std::string opening = "\"" + key + "\": \"";
  std::vector<Bytes> found;
  for (auto at = json.find(opening); at != std::string::npos; at = json.find(opening, at)) {
    at += opening.size();
    found.push_back(unhex(json.substr(at, json.find('"', at) - at)));
  }
  return found;
}

/// Replaces the generator of liboqs and Saber for the length of a test.
class KnownAnswers : public testing::Test {
 protected:
  void SetUp() override {
    const char* data = std::getenv("CIPHERLANE_DATA");
    folder_ = std::filesystem::path(data != nullptr ? data : CIPHERLANE_DEFAULT_DATA) / "kat";
    if (!std::filesystem::is_directory(folder_)) {
      GTEST_SKIP() << "no known answers in " << folder_ << "; set CIPHERLANE_DATA";
    }
    OQS_randombytes_custom_algorithm([](std::uint8_t* out, std::size_t count) {
      std::copy_n(source(count).data(), count, out);
    });
  }
  void TearDown() override { OQS_randombytes_switch_algorithm(OQS_RAND_alg_system); }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ / name).rdbuf();
    return text.str();
  }

  static void draw_from(const Bytes& bytes) {
    source = [bytes, used = std::size_t{0}](std::size_t count) mutable {
      Bytes drawn = ByteView(bytes).subview(std::exchange(used, used + count), count).to_bytes();
      EXPECT_EQ(drawn.size(), count);
      drawn.resize(count);
      return drawn;
    };
  }

  static void draw_from(const NistGenerator& seeded) {
    source = [generator = seeded](std::size_t count) mutable { return generator.draw(count); };
  }

  /// `Kem` never shows a secret key, so this asks the library for it.
  static Bytes make_secret_key(const std::string& name) {
    Bytes public_key(make_kem(name)->public_key_bytes);
    if (name == "LightSaber") {
      Bytes key(PQCLEAN_LIGHTSABER_CLEAN_CRYPTO_SECRETKEYBYTES);
      EXPECT_EQ(PQCLEAN_LIGHTSABER_CLEAN_crypto_kem_keypair(public_key.data(), key.data()), 0);
      return key;
    }
    const auto kem = oqs_kem(name);
    Bytes key(kem->length_secret_key);
    EXPECT_EQ(kem->keypair(public_key.data(), key.data()), OQS_SUCCESS);
    return key;
  }

  static std::shared_ptr<OQS_KEM> oqs_kem(const std::string& name) {
    return {OQS_KEM_new(name.c_str()), OQS_KEM_free};
  }

  /// The SHA-256 of the first `records` records of NIST's response file.
  static std::string response_hash(const std::string& name, int records) {
    const auto kem = make_kem(name);
    NistGenerator seeds(counting(NistGenerator::kSeedBytes));
    std::string text;
    const auto line = [&](const char* label, ByteView bytes) {
      text += label + (" = " + hex(bytes, "0123456789ABCDEF")) + "\n";
    };
    for (int count = 0; count < records; ++count) {
      const Bytes seed = seeds.draw(NistGenerator::kSeedBytes);
      draw_from(NistGenerator(seed));
      const Bytes secret_key = make_secret_key(name);
      draw_from(NistGenerator(seed));
      const Kem::KeyPair keys = kem->generate();
      const auto sent = kem->encapsulate(keys.public_key).value();
      EXPECT_EQ(hex(keys.secret_key->decapsulate(sent.ciphertext).value()), hex(sent.secret));
      text += (count > 0 ? "\ncount = " : "count = ") + std::to_string(count) + "\n";
      line("seed", seed);
      line("pk", keys.public_key);
      line("sk", secret_key);
      line("ct", sent.ciphertext);
      line("ss", sent.secret);
    }
    return hex(sha256(bytes_of(text)));
  }

 private:
  static inline std::function<Bytes(std::size_t)> source;
  std::filesystem::path folder_;
};

TEST_F(KnownAnswers, MlKem512AndKyber512ReproduceAllHundredRecords) {
  const std::string json = read("liboqs-0.16.0-kem-kats.json");
  for (const std::string name : {"ML-KEM-512", "Kyber512"}) {
    const std::string entry = json.substr(json.find('"' + name + '"'));
    EXPECT_EQ(response_hash(name, 1), hex(values(entry, "single").at(0))) << name;
    EXPECT_EQ(response_hash(name, 100), hex(values(entry, "all").at(0))) << name;
  }
}

TEST_F(KnownAnswers, LightSaberReproducesTheFirstRecord) {
  EXPECT_EQ(response_hash("LightSaber", 1),
            hex(values(read("liboqs-0.7.2-kem-kats.json"), "LightSaber-KEM").at(0)));
}

TEST_F(KnownAnswers, MlKem512MakesTheAcvpKeys) {
  const std::string json = read("acvp-ML-KEM-512-keyGen.json");
  const auto d = values(json, "d"), z = values(json, "z");
  const auto ek = values(json, "ek"), dk = values(json, "dk");
  ASSERT_EQ(d.size(), 25U);
  for (std::size_t i = 0; i < d.size(); ++i) {
    Bytes coins = d[i];
    coins.insert(coins.end(), z.at(i).begin(), z.at(i).end());
    draw_from(coins);
    EXPECT_EQ(make_kem("ML-KEM-512")->generate().public_key, ek.at(i));
    draw_from(coins);
    EXPECT_EQ(make_secret_key("ML-KEM-512"), dk.at(i));
  }
}

TEST_F(KnownAnswers, MlKem512MakesTheAcvpCiphertextsAndSecrets) {
  const std::string json = read("acvp-ML-KEM-512-encapDecap.json");
  const auto m = values(json, "m"), ek = values(json, "ek");
  const auto c = values(json, "c"), k = values(json, "k");
  ASSERT_EQ(m.size(), 25U);
  ASSERT_EQ(c.size(), 35U);
  for (std::size_t i = 0; i < m.size(); ++i) {
    draw_from(m[i]);
    const auto sent = make_kem("ML-KEM-512")->encapsulate(ek.at(i)).value();
    EXPECT_EQ(sent.ciphertext, c[i]);
    EXPECT_EQ(hex(sent.secret), hex(k.at(i)));
  }
  // The rest are decapsulations under the file's last key, some of changed ciphertexts.
  const Bytes dk = values(json, "dk").back();
  for (std::size_t i = m.size(); i < c.size(); ++i) {
    Bytes secret(32);
    EXPECT_EQ(oqs_kem("ML-KEM-512")->decaps(secret.data(), c[i].data(), dk.data()), OQS_SUCCESS);
    EXPECT_EQ(secret, k.at(i));
  }
}

TEST(Kem, ASuiteOfTwoTakesItsSecretFromBoth) {
  for (const char* name : {"default", "kyber-saber"}) {
    const Kem& kem = *kem_of(find_suite(name));
    const Kem::KeyPair keys = kem.generate();
    const auto sent = kem.encapsulate(keys.public_key).value();
    const auto halves_intact = [&](std::size_t changed) {
      const std::string got =
          hex(keys.secret_key->decapsulate(flipped(sent.ciphertext, changed)).value());
      const std::string wanted = hex(sent.secret);
      return std::pair(got.substr(0, 64) == wanted.substr(0, 64),
                       got.substr(64) == wanted.substr(64));
    };
    EXPECT_EQ(halves_intact(0), std::pair(false, true)) << name;
    EXPECT_EQ(halves_intact(sent.ciphertext.size() - 1), std::pair(true, false)) << name;
  }
}

// The values are those of docs/reference/wire-format/handshake.md, worked out with Python's hashlib
// and hmac.
TEST(Schedule, GivesTheDocumentedExample) {
  const Schedule schedule(find_suite("default"), bytes_of("context"), sha256(bytes_of("beacon")),
                          bytes_of("request head"), bytes_of("material"));
  EXPECT_EQ(hex(schedule.transcript()),
            "980be7da0b99759728d179e1cb91fedaff311695a6ae84e58d469176e7dae81c");
  EXPECT_EQ(
      hex(schedule.proof_key()),
      "8aaa818e4ad5e0a6d69c31a4c4697a81e9116753a591013b3a143d5587cfefa7b87d2559cdab66fdbb876397");
  EXPECT_EQ(hex(schedule.resumption_mac()),
            "242f42791849a753534021bf0e4450aa25acdaeb6c660e3c13ef5c5fe8b251b2");
  const auto session = schedule.finish(sha256(bytes_of("request")), bytes_of("reply head"));
  EXPECT_EQ(hex(session.reply_mac),
            "b0dabab384e8f45e99e7ad9c4d48c8ba34cd1c6425c744b9d4277f7f23ee24fd");
  EXPECT_EQ(
      hex(session.initiator_key),
      "9667d2f09a44f49e3de3976ea772af1b0e40b8910b342eea1707637faa3df9a8bb5c729a794434a08b6dd226");
  EXPECT_EQ(
      hex(session.responder_key),
      "d64cfbe1ee1e641c81c6dde64752975d683230b97c142a347055e443dcec132dcce174d060137760c3031054");
  EXPECT_EQ(hex(session.ticket),
            "97f0e9e16bf40522215bf7eff3d03f2d925acdf97ec8b4cb69bb82cbd3f22126");
  const TicketStep step = step_ticket(session.ticket);
  EXPECT_EQ(hex(step.id), "5b85bf241e0a2f60b726987cd43fd9cc");
  EXPECT_EQ(hex(step.next), "5b7cb448315901c2951ff057a45377ded7cb8ca918d781323a5235b03f678407");
}

// Test case 16 of McGrew and Viega, "The Galois/Counter Mode of Operation (GCM)". Its nonce is
// cafebabefacedbaddecaf888, here split between the IV and the packet number.
TEST(Aead, MatchesThePublishedVectorWithTheNumberXoredIntoTheIv) {
  Aead aead(
      unhex("feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308"
            "0000000000000000decaf888"));
  Bytes packet = unhex(
      "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
      "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39");
  const std::size_t size = packet.size();
  packet.resize(size + Aead::kTagBytes);
  aead.seal(0xaddbcefabebafeca, unhex("feedfacedeadbeeffeedfacedeadbeefabaddad2"),
            {packet.data(), size}, packet.data());
  EXPECT_EQ(hex(ByteView(packet).subview(size)), "76fc6ece0f4e1768cddf8853bb2d551b");
}

TEST(Aead, OpensInPlaceAndInAnyOrder) {
  const Bytes key = random_bytes(Aead::kKeyBytes);
  Aead sender(key);
  Aead receiver(key);
  for (const std::size_t size : {1400U, 0U, 17U, 1U}) {
    const Bytes plain = counting(size);
    Bytes packet(size + Aead::kTagBytes);
    sender.seal(size, {}, plain, packet.data());
    ASSERT_TRUE(receiver.open(size, {}, packet, packet.data()));
    packet.resize(size);
    EXPECT_EQ(packet, plain);
  }
}

TEST(Aead, RefusesAnyChangeGivesNoPlaintextAndGoesOn) {
  Aead aead(random_bytes(Aead::kKeyBytes));
  const Bytes header = {1, 2};
  const Bytes plain = counting(20);
  Bytes packet(plain.size() + Aead::kTagBytes);
  aead.seal(7, header, plain, packet.data());
  Bytes out(plain.size());
  for (std::size_t i = 0; i < packet.size(); ++i) {
    EXPECT_FALSE(aead.open(7, header, flipped(packet, i), out.data()));
    EXPECT_FALSE(aead.open(7, header, ByteView(packet).subview(0, i), out.data()));
    EXPECT_EQ(out, Bytes(plain.size()));
  }
  EXPECT_FALSE(aead.open(7, flipped(header, 0), packet, out.data()));
  EXPECT_FALSE(aead.open(7 + (1ULL << 63U), header, packet, out.data()));
  EXPECT_FALSE(Aead(random_bytes(Aead::kKeyBytes)).open(7, header, packet, out.data()));
  ASSERT_TRUE(aead.open(7, header, packet, out.data()));
  EXPECT_EQ(out, plain);
}

TEST(Aead, RefusesTheEmptyKeyOfSuiteNone) {
  EXPECT_THROW(Aead{SessionKeys().send}, std::invalid_argument);
}

TEST(Aead, HoldersOfOneKeyShareACipherAndOutliveEachOther) {
  const std::shared_ptr<Cipher> cipher = make_cipher();
  const Bytes key = random_bytes(Aead::kKeyBytes);
  const Bytes plain = counting(40);
  Bytes packet(plain.size() + Aead::kTagBytes);
  Aead(key).seal(5, {}, plain, packet.data());
  Aead lasting(key, cipher);
  for (int i = 0; i < 2; ++i) {
    Bytes out(plain.size());
    EXPECT_TRUE(lasting.open(5, {}, packet, out.data()));
    EXPECT_EQ(out, plain);
    Aead passing(key, cipher);
    EXPECT_FALSE(passing.open(6, {}, packet, out.data()));
    EXPECT_TRUE(passing.open(5, {}, packet, out.data()));
  }
}

TEST(Aead, KeysThatShareACipherSealAsIfEachHadItsOwn) {
  const std::shared_ptr<Cipher> cipher = make_cipher();
  const Bytes plain = counting(40);
  const auto sealed = [&](Aead& aead, std::uint64_t number) {
    Bytes packet(plain.size() + Aead::kTagBytes);
    aead.seal(number, {}, plain, packet.data());
    return packet;
  };
  const Bytes lasting_key = random_bytes(Aead::kKeyBytes);
  Aead lasting(lasting_key, cipher);
  Aead lasting_alone(lasting_key);
  for (std::uint64_t number = 0; number < 6; number += 2) {
    const Bytes key = random_bytes(Aead::kKeyBytes);
    Aead passing(key, cipher);  // At the same address each time.
    Aead alone(key);
    Bytes out(plain.size());
    EXPECT_EQ(sealed(passing, number), sealed(alone, number));
    EXPECT_FALSE(lasting.open(number, {}, sealed(alone, number), out.data()));
    EXPECT_EQ(sealed(lasting, number), sealed(lasting_alone, number));
    EXPECT_EQ(sealed(passing, number + 1), sealed(alone, number + 1));
  }
}

}  // namespace
}  // namespace cipherlane::pq
