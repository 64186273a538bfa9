/** The library's random numbers, as in `pipeline/philox.py` and `pipeline/seeds.py`. */

const MODULUS = 2 ** 31 - 1;

/**
 * Return the high 32 bits of a product of two words.
 * @param {number} a
 * @param {number} b
 */
function highWord(a, b) {
  return Math.floor((a * (b >>> 16) + Math.floor((a * (b & 0xffff)) / 65536)) / 65536);
}

/**
 * Return the first `count` words of the Philox4x32-10 stream of two seeds.
 * @param {number} a
 * @param {number} b
 * @param {number} count
 */
function philoxWords(a, b, count) {
  const words = new Uint32Array(4 * Math.ceil(count / 4));
  for (let at = 0; at < count; at += 4) {
    let [c0, c1, c2, c3, k0, k1] = [at / 4, 0, b, 0, a, 0];
    for (let round = 0; round < 10; round++) {
      const p = c0;
      c0 = (highWord(c2, 0xcd9e8d57) ^ c1 ^ k0) >>> 0;
      c1 = Math.imul(c2, 0xcd9e8d57);
      c2 = (highWord(p, 0xd2511f53) ^ c3 ^ k1) >>> 0;
      c3 = Math.imul(p, 0xd2511f53);
      k0 = (k0 + 0x9e3779b9) >>> 0;
      k1 = (k1 + 0xbb67ae85) >>> 0;
    }
    words.set([c0, c1, c2, c3], at);
  }
  return words;
}

/**
 * Return the words that a seeded shuffle uses in one epoch.
 * @param {number} globalSeed
 * @param {number} seed
 * @param {number} epoch
 * @param {number} count
 */
export function epochWords(globalSeed, seed, epoch, count) {
  const own = ((seed % MODULUS) + MODULUS) % MODULUS;
  const keys = philoxWords(globalSeed, globalSeed || own ? own : MODULUS, 2 * epoch + 2);
  return philoxWords(keys[2 * epoch], keys[2 * epoch + 1], count);
}
