// Written by fit_polynomials.py. Errors are those of the fit, before any rounding.
#pragma once

#include "builtins/maths/real.h"

namespace lanewise {

/// e^x = 1 + x P(x), for x in [-0.347, 0.347]; error 9.2e-08.
inline float expTail(float x) {
  return polynomial(x, 0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a7p-3f, 0x1.573b3cp-5f,
                    0x1.0fa78cp-7f);
}

/// e^x = 1 + x P(x), for x in [-0.347, 0.347]; error 3.4e-18.
inline double expTail(double x) {
  return polynomial(x, 0x1.p+0, 0x1.000000000000bp-1, 0x1.55555555554b2p-3, 0x1.55555555500ebp-5,
                    0x1.111111112fbd4p-7, 0x1.6c16c18580ebap-10, 0x1.a01a011104befp-13,
                    0x1.a01996f177202p-16, 0x1.71df49be13878p-19, 0x1.28affcbd3c7c2p-22,
                    0x1.ad59139f7eeedp-26);
}

/// 2^x = 1 + x P(x), for x in [-0.5, 0.5]; error 9.2e-08.
inline float exp2Tail(float x) {
  return polynomial(x, 0x1.62e42ap-1f, 0x1.ebf9bap-3f, 0x1.c6b75ap-5f, 0x1.3ceb5ep-7f,
                    0x1.5bb93ep-10f);
}

/// 2^x = 1 + x P(x), for x in [-0.5, 0.5]; error 3.4e-18.
inline double exp2Tail(double x) {
  return polynomial(x, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe6p-5,
                    0x1.3b2ab6fba0086p-7, 0x1.5d87fe78cdb61p-10, 0x1.4309130ef905ap-13,
                    0x1.ffcbfba88dc63p-17, 0x1.62bfc746795a8p-20, 0x1.b5267e003fbd8p-24,
                    0x1.e61beeac6ebddp-28, 0x1.e79b40884da8fp-32);
}

/// 10^x = 1 + x P(x), for x in [-0.151, 0.151]; error 2.0e-09.
inline float exp10Tail(float x) {
  return polynomial(x, 0x1.26bb1cp+1f, 0x1.53524ap+1f, 0x1.046f68p+1f, 0x1.2bd9d8p+0f,
                    0x1.1584f8p-1f, 0x1.a68b5ep-3f);
}

/// 10^x = 1 + x P(x), for x in [-0.151, 0.151]; error 3.4e-18.
inline double exp10Tail(double x) {
  return polynomial(x, 0x1.26bb1bbb55516p+1, 0x1.53524c73cea78p+1, 0x1.0470591de2c28p+1,
                    0x1.2bd7609fd4e9dp+0, 0x1.1429ffd1f3dcap-1, 0x1.a7ed70a214021p-3,
                    0x1.16e4df634cb97p-4, 0x1.41165e0d59837p-6, 0x1.4898b57c928dbp-8,
                    0x1.2f74ce1beb1ecp-10, 0x1.f9951e983f161p-13);
}

/// e^x - 1 = x + x^2 P(x), for x in [-0.347, 0.347]; error 1.3e-08.
inline float expm1Tail(float x) {
  return polynomial(x, 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555674p-5f, 0x1.1227eep-7f,
                    0x1.6bebeep-10f);
}

/// e^x - 1 = x + x^2 P(x), for x in [-0.347, 0.347]; error 2.6e-19.
inline double expm1Tail(double x) {
  return polynomial(x, 0x1.p-1, 0x1.5555555555559p-3, 0x1.555555555553ep-5, 0x1.111111110f6adp-7,
                    0x1.6c16c16c1f156p-10, 0x1.a01a01afe82c5p-13, 0x1.a01a017b99e32p-16,
                    0x1.71ddf84617f2ap-19, 0x1.27e53659d63d7p-22, 0x1.af5ee09374cedp-26,
                    0x1.1ee88c856622fp-29);
}

/// log(1 + x) = x + x^2 P(x), for x in [-0.25, 0.5]; error 2.8e-08.
inline float logTail(float x) {
  return polynomial(x, -0x1.000014p-1f, 0x1.5555e6p-2f, -0x1.ffdd9ep-3f, 0x1.99216ep-3f,
                    -0x1.588802p-3f, 0x1.32decap-3f, -0x1.ee46dep-4f, 0x1.bb72fp-5f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 0.04]; error 2.3e-11.
inline float atanhTail(float x) {
  return polynomial(x, 0x1.555554p-2f, 0x1.999bdap-3f, 0x1.23e9fep-3f, 0x1.ed82d2p-4f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 0.04]; error 1.5e-17.
inline double atanhTail(double x) {
  return polynomial(x, 0x1.5555555555773p-2, 0x1.99999998f1756p-3, 0x1.249249b1af9ebp-3,
                    0x1.c71c01a7fd29dp-4, 0x1.7474d8a6d974ep-4, 0x1.3853942c95d5ep-4,
                    0x1.3ab8bbbf842ap-4);
}

/// atanh(r) = r + r x / 3 + r x^2 P(x) with x = r^2, for x in [0, 0.04]; error 1.6e-21.
inline double atanhFarTail(double x) {
  return polynomial(x, 0x1.9999999999968p-3, 0x1.2492492498d25p-3, 0x1.c71c71bc7a4d6p-4,
                    0x1.745d1bc203985p-4, 0x1.3b12993d343b2p-4, 0x1.113a007817f8ep-4,
                    0x1.dad32fa4db3f9p-5, 0x1.01751631432b8p-4);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 0.664]; error 5.1e-09.
inline float sinTail(float x) {
  return polynomial(x, -0x1.555542p-3f, 0x1.1105a8p-7f, -0x1.98bdb2p-13f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 0.618]; error 3.7e-18.
inline double sinTail(double x) {
  return polynomial(x, -0x1.5555555555548p-3, 0x1.111111110f79ep-7, -0x1.a01a019bf771dp-13,
                    0x1.71de356200c4cp-19, -0x1.ae5e55ddb26b3p-26, 0x1.5d8e6a9981108p-33);
}

/// cos(r) = 1 + x P(x) with x = r^2, for x in [0, 0.664]; error 7.8e-11.
inline float cosTail(float x) {
  return polynomial(x, -0x1.p-1f, 0x1.555538p-5f, -0x1.6c063cp-10f, 0x1.98adb2p-16f);
}

/// cos(r) = 1 + x P(x) with x = r^2, for x in [0, 0.618]; error 3.3e-20.
inline double cosTail(double x) {
  return polynomial(x, -0x1.p-1, 0x1.555555555553bp-5, -0x1.6c16c16c13ecp-10, 0x1.a01a019b6839p-16,
                    -0x1.27e4f74e9d20bp-22, 0x1.1ee98183c1ce6p-29, -0x1.8f7ed631b5e71p-37);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 2.5]; error 6.4e-09.
inline float wideSinTail(float x) {
  return polynomial(x, -0x1.55554cp-3f, 0x1.110ebep-7f, -0x1.9f6bfp-13f, 0x1.5d8194p-19f);
}

/// cos(r) = 1 + x P(x) with x = r^2, for x in [0, 2.5]; error 5.6e-08.
inline float wideCosTail(float x) {
  return polynomial(x, -0x1.ffffdp-2f, 0x1.554f86p-5f, -0x1.6b346ep-10f, 0x1.84d484p-16f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 1]; error 1.7e-08.
inline float atanTail(float x) {
  return polynomial(x, -0x1.5554dcp-2f, 0x1.9978f4p-3f, -0x1.230adep-3f, 0x1.b4e142p-4f,
                    -0x1.3556eap-4f, 0x1.61fe52p-5f, -0x1.0c2caap-6f, 0x1.7ed35cp-9f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 1]; error 4.6e-18.
inline double atanTail(double x) {
  return polynomial(
      x, -0x1.5555555555526p-2, 0x1.999999999554dp-3, -0x1.249249237e35bp-3, 0x1.c71c717f9842bp-4,
      -0x1.745d11ab2e39ep-4, 0x1.3b1366787805p-4, -0x1.110e502fa2368p-4, 0x1.e1bb9bef3fba3p-5,
      -0x1.ae5e47a2fa243p-5, 0x1.82da4f179a865p-5, -0x1.59a2aebc31eap-5, 0x1.2c2bd4200d80dp-5,
      -0x1.e9f267c32cc65p-6, 0x1.6833cc73543b5p-6, -0x1.c77f88e2dd0c5p-7, 0x1.d7a2f11e9e1b5p-8,
      -0x1.7a237b2ecae51p-9, 0x1.b3dc7aa8260efp-11, -0x1.3f1cc28004a9ep-13, 0x1.bbc5bdbacc947p-17);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 0.25]; error 4.8e-09.
inline float asinTail(float x) {
  return polynomial(x, 0x1.5555c8p-3f, 0x1.3301e4p-4f, 0x1.747e4cp-5f, 0x1.8c283ap-6f,
                    0x1.596d26p-5f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 0.25]; error 1.5e-17.
inline double asinTail(double x) {
  return polynomial(x, 0x1.555555555539p-3, 0x1.333333336e7c2p-4, 0x1.6db6db427cdc8p-5,
                    0x1.f1c72c3844b63p-6, 0x1.6e89f44f5c11ap-6, 0x1.1c6be0d57497bp-6,
                    0x1.c6fdd08087225p-7, 0x1.8ec2a23fa6f3cp-7, 0x1.abd2381518242p-8,
                    0x1.3ff2d2a3f5854p-6, -0x1.09d06c8f57da8p-6, 0x1.056c884ec38b7p-5);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 1]; error 2.4e-08.
inline float sinhTail(float x) {
  return polynomial(x, 0x1.555598p-3f, 0x1.10f77cp-7f, 0x1.ab3c62p-13f);
}

/// f(r) = r + r x P(x) with x = r^2, for x in [0, 1]; error 8.6e-20.
inline double sinhTail(double x) {
  return polynomial(x, 0x1.5555555555556p-3, 0x1.11111111110a6p-7, 0x1.a01a01a02899bp-13,
                    0x1.71de3a465b37cp-19, 0x1.ae64671b05651p-26, 0x1.611a5624ddb7fp-33,
                    0x1.b4c7588e3d4b9p-41);
}

/// erf(x) = 1 - e^(x P(x)), for x in [0, 4]; error 3.5e-08.
inline float erfExponent(float x) {
  return polynomial(x, -0x1.20dd76p+0f, -0x1.45f298p-1f, -0x1.a520bep-4f, 0x1.3c9186p-6f,
                    -0x1.afc098p-13f, -0x1.481a34p-10f, 0x1.8f73a4p-12f, -0x1.556a6ep-15f);
}

/// erf(x) = 1 - e^(x P(x)), for x in [0, 6]; error 3.0e-16.
inline double erfExponent(double x) {
  return polynomial(
      x, -0x1.20dd750429b6dp+0, -0x1.45f306dc9c88cp-1, -0x1.a4f4e2a1afba1p-4, 0x1.396685912bdp-6,
      0x1.b6b6a87299d9ap-13, -0x1.bca6a1259248bp-10, 0x1.35671fdde889ep-11, -0x1.b319268d1b9fep-16,
      -0x1.0dd55e308316dp-14, 0x1.ed19cfe16e477p-16, -0x1.8281de6fb5e59p-19, -0x1.d30a3379bc8aep-19,
      0x1.3c8704a633fcdp-19, -0x1.af65e8334969ep-21, 0x1.37179e306292p-23, 0x1.80ce3eae1de7fp-28,
      -0x1.c4d55dad37c4fp-27, 0x1.4a7b32eaba23ap-28, -0x1.27f09d154620fp-30, 0x1.6f731f14d6f27p-33,
      -0x1.3fe3c7996162cp-36, 0x1.776bca6d51a88p-40, -0x1.0bd6e278c358fp-44, 0x1.5fce5e10e676ep-50);
}

/// erfc(a) = e^(-a^2) P(x) / (1 + 2a) with x = (a - 4) / (a + 4), for x in [-1, 0.441];
/// error 5.6e-08.
inline float erfcFactor(float x) {
  return polynomial(x, 0x1.3ba592p+0f, -0x1.1df128p-3f, 0x1.f80698p-7f, 0x1.16c848p-4f,
                    -0x1.9e175ep-4f, 0x1.812c7p-4f, -0x1.0d4b5cp-4f, 0x1.2af1dep-5f,
                    -0x1.28cd5ap-6f, 0x1.2388acp-8f);
}

/// erfc(a) = e^(-a^2) P(x) / (1 + 2a) with x = (a - 4) / (a + 4), for x in [-1, 0.745];
/// error 4.0e-17.
inline double erfcFactor(double x) {
  return polynomial(
      x, 0x1.3ba5916e9fd7fp+0, -0x1.1df1ad154a2a7p-3, 0x1.f7f5df66fb977p-7, 0x1.16ecefcfa68cbp-4,
      -0x1.9ddb23c3dc093p-4, 0x1.7fee004de9b4fp-4, -0x1.0fb06dff64c8p-4, 0x1.3079edfac84b9p-5,
      -0x1.0962385309f32p-6, 0x1.49c6719895664p-8, -0x1.8d4ac35e612ccp-11, -0x1.a1deb677144f8p-13,
      0x1.3be2ea90ef469p-13, -0x1.995f671816156p-16, -0x1.78f558a709068p-17, 0x1.7f27e5323fec4p-18,
      0x1.50e58a1d125ap-22, -0x1.b86dd9ff68b5p-21, 0x1.da2904de2cc8dp-25, 0x1.b4533de66fd5cp-24,
      -0x1.138720c0dcaf6p-27, -0x1.1fedbbc1bd533p-27);
}

/// cbrt(x) = P(x), for x in [0.375, 3]; error 1.9e-03.
inline float cbrtEstimate(float x) {
  return polynomial(x, 0x1.cf371ep-2f, 0x1.ba438p-1f, -0x1.b7e7c4p-2f, 0x1.0c660ep-3f,
                    -0x1.02284cp-6f);
}

/// cbrt(x) = P(x), for x in [0.375, 3]; error 1.9e-03.
inline double cbrtEstimate(double x) {
  return polynomial(x, 0x1.cf371d1de4d93p-2, 0x1.ba437f2bce572p-1, -0x1.b7e7c4b3caadap-2,
                    0x1.0c660e24d89f8p-3, -0x1.02284ca1c47c1p-6);
}

/// 1 / gamma(1 + x) = 1 + x P(x), for x in [-0.5, 0.5]; error 7.1e-09.
inline float gammaTail(float x) {
  return polynomial(x, 0x1.2788dp-1f, -0x1.4fcf42p-1f, -0x1.5817bep-5f, 0x1.5512e8p-3f,
                    -0x1.598a7p-5f, -0x1.3bd886p-7f, 0x1.d1d52ap-8f, -0x1.1c91ap-10f);
}

/// 1 / gamma(1 + x) = 1 + x P(x), for x in [-0.5, 0.5]; error 9.5e-18.
inline double gammaTail(double x) {
  return polynomial(x, 0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa2bp-1, -0x1.5815e8fa2708fp-5,
                    0x1.5512320b439c3p-3, -0x1.59af103c32ba7p-5, -0x1.3b4af283817ddp-7,
                    0x1.d919c526c60ap-8, -0x1.31711367f6e68p-10, -0x1.c364fc4b4870fp-13,
                    0x1.0c8aa7bcc5941p-13, -0x1.51cf121625fd8p-16, -0x1.5027ef1360cfbp-20,
                    0x1.304a3cb9ec60ep-20, -0x1.af68c6960f745p-23, 0x1.4e6b44d21e073p-28);
}

/// log(gamma(a)) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(x) / a with x = 1 / a^2, for x in [0,
/// 0.0156]; error 1.5e-09.
inline float stirlingTail(float x) { return polynomial(x, 0x1.555546p-4f, -0x1.6a152ep-9f); }

/// log(gamma(a)) = (a - 1/2) log(a) - a + log(2 pi) / 2 + P(x) / a with x = 1 / a^2, for x in [0,
/// 0.0156]; error 2.2e-18.
inline double stirlingTail(double x) {
  return polynomial(x, 0x1.5555555555545p-4, -0x1.6c16c16b2acbbp-9, 0x1.a019fa29e6656p-11,
                    -0x1.380d01dbf5818p-11, 0x1.b68b971489279p-11, -0x1.ac31fa55409fbp-10);
}

} // namespace lanewise
