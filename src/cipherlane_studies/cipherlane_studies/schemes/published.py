# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The paper's figures, by the number of its table, and how its method differs from ours."""

from collections.abc import Mapping

TITLE = (
    "A Comparative Study of Partially, Somewhat, and Fully Homomorphic Encryption in Modern "
    "Cryptographic Libraries"
)

BATCHES: Mapping[tuple[str, int], tuple[float, ...]] = {
    ("paillier", 100): (119, 88, 0.03, 4.80),
    ("paillier", 1000): (1060, 838, 0.26, 5.16),
    ("paillier", 10_000): (10_441, 8374, 2.55, 8.67),
    ("elgamal", 100): (57, 11, 0.03, 4.10),
    ("elgamal", 1000): (453, 77, 0.26, 4.53),
    ("elgamal", 10_000): (4565, 680, 2.56, 8.13),
}
"""Table 5: ms to encrypt and to decrypt, MB of ciphertexts and of memory."""

BFV: Mapping[str, Mapping[int, tuple[float, int]]] = {
    "encrypt": {2048: (3.4, 120), 4096: (6.8, 150), 8192: (13.2, 185), 16384: (26.5, 230)},
    "add": {2048: (0.9, 118), 4096: (1.8, 148), 8192: (3.5, 180), 16384: (7.0, 225)},
    "multiply": {2048: (4.5, 105), 4096: (9.2, 135), 8192: (18.6, 165), 16384: (37.8, 210)},
    "relinearize": {2048: (2.8, 100), 4096: (5.6, 130), 8192: (11.4, 160), 16384: (23.0, 205)},
    "decrypt": {2048: (1.2, 95), 4096: (2.4, 125), 8192: (4.9, 155), 16384: (9.8, 200)},
}
"""Table 6: ms, and bits of noise budget."""

NOISE_RING = 16384
NOISE: Mapping[tuple[str, int], tuple[float | None, int]] = {
    ("encrypt", 0): (None, 360),
    ("add", 1): (0.221, 359),
    ("add", 2): (0.220, 359),
    ("add", 3): (0.223, 359),
    ("multiply", 1): (58.883, 328),
    ("multiply", 2): (65.854, 296),
    ("multiply", 3): (71.147, 263),
}
"""Tables 7 and 8: ms, and bits of noise budget after each step."""

CKKS: Mapping[tuple[int, str], tuple[float, float | None, int]] = {
    (4096, "encrypt"): (1.6, None, 122_880),
    (4096, "decrypt"): (2.7, None, 122_880),
    (16384, "encrypt"): (4.5, None, 491_520),
    (16384, "decrypt"): (4.3, None, 491_520),
    (8192, "add"): (2.9, 0.8e-7, 150_000),
    (8192, "multiply"): (19.7, 2.4e-7, 280_000),
    (8192, "rescale"): (4.8, 2.6e-7, 300_000),
    (8192, "decrypt"): (6.3, 0.5e-7, 120_000),
    (8192, "bootstrap"): (4388, 3.2e-7, 1_040_000),
}
"""Tables 9 and 11: ms, mean squared error and bytes."""

BOOTSTRAPPING = (
    "The paper's table 10, which names no ring, goes from level 2 and 199,863 bytes to level 16 "
    "and 1,119,611 bytes in 2,196 ms and 670 MB."
)

VARIANCE: Mapping[str, tuple[float, float | None, int | None]] = {
    "plaintext": (0.0047, None, None),
    "bfv": (42.8, 0.18, 65),
    "ckks": (325.6, 0.32, 120),
    "bootstrapped": (4388, 1.04, 210),
}
"""Table 12: ms, MB of ciphertext and of memory."""

DIFFERENCES = (
    "The paper has a Core i5-9300H under Windows, SEAL 4.1 for BFV and OpenFHE 1.1.1 for CKKS. "
    "Times here are the processor time of one thread on this machine, and BFV runs on both "
    "libraries.",
    "Its Paillier and ElGamal ciphertexts have 256 bytes, which means a modulus of 1,024 bits, "
    "though its text speaks of 128-bit security. Here they have 2,048 and 3,072 bits, and are "
    "slower for that. Both follow the paper's formulas, with exponents of full length and without "
    "the Chinese remainder theorem.",
    "Its table 6 gives 120 and 150 bits of noise budget at rings of 2,048 and 4,096, where a safe "
    "modulus has only 54 and 109 bits in all. Its tables 7 and 8 are the ones to compare with.",
    "OpenFHE has no call for the noise budget, so it is worked out from the secret key by SEAL's "
    "definition. SEAL keeps one more prime for its keys, which makes its encryption and "
    "relinearization add less noise, and which counts against its security.",
    "SEAL is called from Python: its times include passing lists, and its memory the interpreter.",
    "BFV and CKKS batches are packed, with a value in every slot. The paper's times grow with the "
    "number of values from 100 on, which packed ones do not until a ciphertext is full.",
    "Sizes count whole bytes for each residue, without parameters or compression.",
    "The paper sets CKKS's security by hand, with primes of 60 and 59 bits, and gives no depth. "
    "Here operations have those two primes, and bootstrapping leaves ten levels with all slots in "
    "use. Security counts the primes for switching keys too.",
    "The paper lets OpenFHE rescale by itself, and says that its CKKS multiplication includes "
    "switching keys and rescaling. Here, outside bootstrapping, these are rows of their own, to be "
    "added to 'multiply'.",
    "OpenFHE decrypts a CKKS ciphertext of several primes with big integers, which is far slower "
    "than one that is rescaled to its last prime.",
    "The variance is exact under BFV, which takes a plaintext modulus of 46 bits: it would wrap in "
    "those that the paper names. Its time includes encryption and decryption. The paper's time "
    "with bootstrapping is the same as that of bootstrapping alone in its table 11.",
)
