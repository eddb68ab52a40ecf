// A client certificate proves nothing beyond the TLS connection that it was shown on. So its holder signs a short-lived
// statement with the certificate's key, and a service judges the certificate as the API server would.
import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { PlatformError } from '@isomer/service/errors';
import { decodeProtectedHeader, jwtVerify, SignJWT } from 'jose';

export interface Identity {
  user: string;
  groups: string[];
}

export interface ProofScope {
  /** The one namespace in which the proof counts. */
  namespace: string;
  /** In milliseconds. */
  now: number;
}

/** Tells a proof from a bearer token. */
const PREFIX = 'isomer-x509.';
const TYPE = 'isomer-x509+jwt';
/** How far from a service's clock the time of signing may be. */
const VALID_SECONDS = 300;
const CLIENT_AUTHENTICATION = '1.3.6.1.5.5.7.3.2';
const ANY_USE = '2.5.29.37.0';

const ALGORITHMS: Record<string, string> = {
  rsa: 'PS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
  ed25519: 'Ed25519',
};

const algorithmOf = (key: KeyObject) => ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''];
const audienceOf = (namespace: string) => `isomer:${namespace}`;

export function isCertificateProof(token: string): boolean {
  return token.startsWith(PREFIX);
}

/** Unlike a bearer token, the result is of no use against the API server. */
export async function proveCertificate(pem: { cert: string; key: string }, scope: ProofScope): Promise<string> {
  try {
    const key = createPrivateKey(pem.key);
    const x5c = [new X509Certificate(pem.cert).raw.toString('base64')];
    const claims = { aud: audienceOf(scope.namespace), iat: Math.floor(scope.now / 1000) };
    const header = { alg: algorithmOf(key) ?? 'unknown', typ: TYPE, x5c };
    return PREFIX + (await new SignJWT(claims).setProtectedHeader(header).sign(key));
  } catch (cause) {
    throw new PlatformError('UNAUTHORIZED', "Cannot sign with the key of your kubeconfig's client certificate.", {
      hint: 'Use an RSA key of 2048 bits or more, an ECDSA or Ed25519 key, or a user with a token.',
      cause,
    });
  }
}

export function parseAuthorities(bundle: string): X509Certificate[] {
  const blocks = bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}

function isForClients(certificate: X509Certificate, now: number): boolean {
  // Node's `keyUsage` is the extended one. Without it, a certificate is good for any use.
  const uses = certificate.keyUsage ?? [ANY_USE];
  const isCurrent = certificate.validFromDate.getTime() <= now && now <= certificate.validToDate.getTime();
  return isCurrent && (uses.includes(CLIENT_AUTHENTICATION) || uses.includes(ANY_USE));
}

function vouchesFor(authority: X509Certificate, certificate: X509Certificate, now: number): boolean {
  const hasSigned = certificate.checkIssued(authority) && certificate.verify(authority.publicKey);
  return authority.ca && hasSigned && isForClients(authority, now) && isForClients(certificate, now);
}

/** Read as fields: the subject's text would let one value pass for several. */
function identityIn(certificate: X509Certificate): Identity | undefined {
  const { CN: user, O: organizations = [] } = certificate.toLegacyObject().subject;
  if (typeof user !== 'string' || user === '') return undefined;
  return { user, groups: [organizations, 'system:authenticated'].flat() };
}

/** Who made the proof, or `undefined` if it proves nothing. One of `authorities` must have signed the certificate. */
export async function verifyCertificateProof(
  proof: string,
  authorities: readonly X509Certificate[],
  { namespace, now }: ProofScope,
): Promise<Identity | undefined> {
  try {
    const token = proof.slice(PREFIX.length);
    const certificate = new X509Certificate(Buffer.from(decodeProtectedHeader(token).x5c?.[0] ?? '', 'base64'));
    if (!authorities.some((authority) => vouchesFor(authority, certificate, now))) return undefined;
    await jwtVerify(token, certificate.publicKey, {
      algorithms: Object.values(ALGORITHMS),
      typ: TYPE,
      audience: audienceOf(namespace),
      currentDate: new Date(now),
      maxTokenAge: 0,
      clockTolerance: VALID_SECONDS,
    });
    return identityIn(certificate);
  } catch {
    return undefined;
  }
}
