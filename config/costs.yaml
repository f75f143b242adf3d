# Microseconds for each kind of work, with one RSU of four zones (one zone for ckks-mean).
# The sim runtime takes its compute times from here, and every run its overload warning.
# Measured, never edited: python -m cipherlane_tools.costs config/costs.yaml
cpu: "AMD EPYC"
profiles:
  none/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 0.043
    serialize: 0.15
    fragment: 0.149
    reassemble: 0.111
    deserialize: 0.091
    add: 0.039
    finish_sum: 0.236
    decrypt: 0.054
  paper/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 7190.0
    serialize: 73.5
    fragment: 0.353
    reassemble: 0.679
    deserialize: 83.2
    add: 13.0
    finish_sum: 9330.0
    decrypt: 477.0
  paper/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 14800.0
    serialize: 164.0
    fragment: 0.448
    reassemble: 0.742
    deserialize: 264.0
    add: 82.9
    finish_sum: 15300.0
    decrypt: 5130.0
  paper/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 24100.0
    serialize: 215.0
    fragment: 0.372
    reassemble: 0.405
    deserialize: 394.0
    add: 123.0
    finish_sum: 25300.0
    decrypt: 106000.0
  paper/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 31400.0
    serialize: 248.0
    fragment: 0.346
    reassemble: 0.565
    deserialize: 509.0
    add: 152.0
    finish_sum: 41900.0
    decrypt: 0.0
  compact/bfv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 2090.0
    serialize: 86.6
    fragment: 0.232
    reassemble: 0.38
    deserialize: 3.14
    add: 0.34
    finish_sum: 982.0
    decrypt: 117.0
  compact/bgv:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 1760.0
    serialize: 107.0
    fragment: 0.256
    reassemble: 0.405
    deserialize: 3.88
    add: 0.386
    finish_sum: 3180.0
    decrypt: 129.0
  compact/ckks:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 944.0
    serialize: 94.9
    fragment: 0.239
    reassemble: 0.382
    deserialize: 3.29
    add: 0.341
    finish_sum: 705.0
    decrypt: 67.5
  compact/ckks-mean:
    make_pad: 0.0
    store_pad: 0.0
    encrypt: 581.0
    serialize: 97.6
    fragment: 0.23
    reassemble: 0.318
    deserialize: 3.56
    add: 0.707
    finish_sum: 901.0
    decrypt: 68.7
  stream/bfv:
    make_pad: 3100.0
    store_pad: 4.5
    encrypt: 0.297
    serialize: 0.143
    fragment: 0.162
    reassemble: 0.157
    deserialize: 0.109
    add: 0.754
    finish_sum: 951.0
    decrypt: 115.0
suites:
  default:
    kem_keygen: 4230.0
    encapsulate: 178.0
    decapsulate: 152.0
    derive_keys: 20.3
  kyber-saber:
    kem_keygen: 103.0
    encapsulate: 104.0
    decapsulate: 129.0
    derive_keys: 24.8
  ml-kem-512:
    kem_keygen: 60.5
    encapsulate: 43.5
    decapsulate: 71.2
    derive_keys: 33.8
  frodokem:
    kem_keygen: 368.0
    encapsulate: 881.0
    decapsulate: 1870.0
    derive_keys: 35.8
  bike:
    kem_keygen: 482.0
    encapsulate: 54.9
    decapsulate: 1510.0
    derive_keys: 28.8
  ntru-prime:
    kem_keygen: 414.0
    encapsulate: 53.2
    decapsulate: 36.2
    derive_keys: 26.4
  ecdh:
    kem_keygen: 238.0
    encapsulate: 260.0
    decapsulate: 234.0
    derive_keys: 22.3
  rsa:
    kem_keygen: 684000.0
    encapsulate: 99.5
    decapsulate: 1900.0
    derive_keys: 21.1
  none:
    kem_keygen: 0.0
    encapsulate: 0.0
    decapsulate: 0.0
    derive_keys: 0.0
signatures:
  falcon-512:
    sign: 17500.0
    verify: 78.4
  ml-dsa-44:
    sign: 1640.0
    verify: 126.0
  ml-dsa-65:
    sign: 2210.0
    verify: 182.0
