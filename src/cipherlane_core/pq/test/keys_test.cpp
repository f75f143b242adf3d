// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0

#include <set>

#include "cipherlane/pq/key_file.hpp"
#include "fixtures.hpp"
#include "primitives.hpp"

namespace cipherlane::pq {
namespace {

bool says(const std::string& message, std::string_view part) {
  return message.find(part) != std::string::npos;
}

TEST(Names, AnUnknownSuiteOrSignatureIsAnErrorThatListsWhatThereIs) {
  const std::string suite = error_of([] { find_suite("kyber"); });
  EXPECT_TRUE(says(suite, "unknown suite \"kyber\"; available: ")) << suite;
  EXPECT_TRUE(says(suite, "ecdh, rsa, none")) << suite;
  const std::string signature = error_of([] { find_signature("falcon"); });
  EXPECT_TRUE(says(signature, "unknown signature \"falcon\"; available: falcon-512")) << signature;
}

TEST(Names, EveryRefusalHasItsOwn) {
  EXPECT_EQ(std::set(kRefusalNames.begin(), kRefusalNames.end()).size(), kRefusalNames.size());
  EXPECT_EQ(name(Refusal::kUnexpectedReply), kRefusalNames.back());
  EXPECT_EQ(name(Refusal::kRevokedCertificate), "certificate_revoked");
}

TEST(Authority, RefusesALongSubjectAndAnEmptyValidity) {
  const Road road;
  EXPECT_EQ(error_of([&] { road.authority.issue(Kind::kRsu, std::string(1025, 'x'), kValid); }),
            "a certificate's subject has 1025 bytes; the limit is 1024");
  EXPECT_TRUE(says(error_of([&] { road.new_pseudonym({kStart, kStart}); }), "no later than"));
}

TEST(Authority, KeepsItsRevocationListSortedAndSigned) {
  const Road road;
  Trust trust = road.trust;
  for (const std::uint64_t serial : {9U, 3U, 9U, 5U}) {
    trust = road.authority.revoke(trust, serial);
  }
  EXPECT_EQ(trust.revoked(), (std::vector<std::uint64_t>{3, 5, 9}));
  EXPECT_EQ(error_of([&] { Trust(trust.scheme(), trust.public_key(), {3, 5}, trust.signature()); }),
            "the revocation list is not signed by its authority");
  EXPECT_EQ(error_of([&] { Road().authority.revoke(trust, 1); }),
            "the revocation list belongs to another authority");
}

TEST(Certificate, WithAnyFieldChangedIsNotTrusted) {
  Road road;
  const Bytes bytes = road.pseudonym.certificate.encode();
  const auto trusted = [&](const Bytes& encoded) {
    const auto certificate = Certificate::decode(encoded);
    return certificate &&
           !road.trust.check(*certificate, certificate->kind, std::nullopt, kStart, road.times);
  };
  EXPECT_TRUE(trusted(bytes));
  for (std::size_t i = 0; i < bytes.size(); i += i < 50 ? 1 : 13) {
    EXPECT_FALSE(trusted(flipped(bytes, i))) << i;
  }
}

TEST(HeKey, OpensOnlyWhenWholeCurrentAndOurs) {
  Road road;
  const Bytes key = random_bytes(20000);
  const Bytes certified = road.authority.certify_he_key(key, "tmc", kValid);
  const auto refusal = [&](const Trust& trust, ByteView bytes, Time now) {
    return std::get<Refusal>(trust.open_he_key(bytes, now, road.times));
  };
  EXPECT_EQ(std::get<ByteView>(road.trust.open_he_key(certified, kStart, road.times)).to_bytes(),
            key);
  EXPECT_EQ(refusal(road.trust, flipped(certified, 10000), kStart), Refusal::kBadSignature);
  EXPECT_EQ(refusal(road.trust, ByteView(certified).subview(0, 10000), kStart),
            Refusal::kMalformed);
  EXPECT_EQ(refusal(road.trust, certified, kValid.until), Refusal::kExpiredCertificate);
  EXPECT_EQ(refusal(Road().trust, certified, kStart), Refusal::kWrongCertificate);
  const auto serial = describe_key_file(encode_he_keys({certified})).certificates.at(0).serial;
  EXPECT_EQ(refusal(road.authority.revoke(road.trust, serial), certified, kStart),
            Refusal::kRevokedCertificate);
}

TEST(KeyFile, KeysReadBackFromFilesCompleteAHandshake) {
  Road road;
  const Authority authority = decode_authority(encode_authority(road.authority));
  const Identity issued = authority.issue(Kind::kPseudonym, "main_street", kValid);
  const RoleKey key =
      decode_role_key(encode_role_key({{road.rsu_identity, issued}, Secret(Bytes{7, 8})}));
  EXPECT_EQ(hex(key.secret), "0708");
  road.rsu = road.make_rsu(key.identities.at(0), decode_trust(encode_trust(road.trust)));
  road.vehicle = road.make_vehicle(key.identities.at(1));
  EXPECT_EQ(road.connect().rsu.peer.serial, issued.certificate.serial);
  const std::vector<Bytes> he_keys = {{1, 2}, {3}};
  EXPECT_EQ(decode_he_keys(encode_he_keys(he_keys)), he_keys);
}

TEST(KeyFile, DescribesEachKind) {
  const Road road;
  const KeyFileInfo authority = describe_key_file(encode_authority(road.authority));
  const KeyFileInfo trust = describe_key_file(encode_trust(road.authority.revoke(road.trust, 7)));
  EXPECT_EQ(name(authority.kind), "authority");
  EXPECT_EQ(authority.fingerprint, hex(sha256(road.trust.public_key())).substr(0, 32));
  EXPECT_EQ(trust.fingerprint, authority.fingerprint);
  EXPECT_EQ(trust.revoked, std::vector<std::uint64_t>{7});

  const KeyFileInfo role = describe_key_file(encode_role_key({{road.pseudonym}, Secret(4)}));
  EXPECT_EQ(role.signature, "falcon-512");
  EXPECT_TRUE(role.has_secret);
  EXPECT_EQ(role.certificates.at(0).encode(), road.pseudonym.certificate.encode());
  EXPECT_TRUE(describe_key_file(encode_role_key({})).certificates.empty());
}

TEST(KeyFile, NamesTheCauseWhenItCannotBeRead) {
  const Bytes file = encode_trust(Road().trust);
  const auto cause = [](ByteView bytes) { return error_of([&] { decode_trust(bytes); }); };
  EXPECT_EQ(cause(bytes_of("-----BEGIN PUBLIC KEY-----")), "this is not a Cipherlane key file");
  EXPECT_EQ(cause(flipped(file, 100)), "the key file is damaged: its checksum does not match");
  EXPECT_EQ(
      cause(ByteView(file).subview(0, 100)),
      "the key file is cut short: it has 100 bytes and should have " + std::to_string(file.size()));
  Bytes newer = file;
  newer[8] = 2;
  EXPECT_EQ(cause(newer),
            "the key file has format version 2, and this Cipherlane reads only version 1");
  EXPECT_EQ(cause(encode_role_key({})),
            "the key file is of kind \"role-key\", and one of kind \"trust\" is needed");
  for (std::size_t i = 0; i < file.size(); ++i) {
    ASSERT_TRUE(says(cause(ByteView(file).subview(0, i)), "cut short")) << i;
    ASSERT_NE(cause(flipped(file, i)), "no error") << i;
  }
}

TEST(KeyFile, WithAGoodChecksumAndAKeyOfTheWrongSizeIsDamaged) {
  const Secret file = encode_role_key({{{Road().pseudonym.certificate, Secret(5)}}, {}});
  EXPECT_EQ(error_of([&] { decode_role_key(file); }),
            "the key file is damaged: its contents do not fit its format");
}

}  // namespace
}  // namespace cipherlane::pq
