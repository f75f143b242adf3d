# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Read by liboqs's own project(). It shortens the build, and changes no code.

function(build_quicker)
  set_target_properties(internal oqs-internal PROPERTIES EXCLUDE_FROM_ALL ON)  # for its tests

  # Most files of these take less time to compile than <immintrin.h> does.
  foreach(target falcon_padded_512_avx2 kyber_512_avx2 ml_dsa_44_avx2 ml_dsa_65_avx2 ml_kem_512_ref
      ml_kem_512_x86_64 ml_kem_768_ref ml_kem_768_x86_64 ntruprime_sntrup761_avx2)
    if(TARGET ${target} AND ARCH_X86_64)
      target_precompile_headers(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:<immintrin.h$<ANGLE-R>>)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL build_quicker)
