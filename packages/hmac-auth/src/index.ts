export type { VerifiedBody } from './body.ts';
export { type CandidateKey, deriveKey, keysFromMasters, type Masters, serviceKeys } from './keys.ts';
export { createNodeVerifier } from './node.ts';
export {
  MAX_SKEW_SECONDS,
  NAMESPACE_HEADER,
  type RequestToSign,
  SIGNATURE_HEADER,
  signRequest,
  TIMESTAMP_HEADER,
} from './signature.ts';
export { createSigningFetch, type SigningOptions } from './signing-fetch.ts';
export type { Refusal, Verification, VerifierOptions } from './verifier.ts';
