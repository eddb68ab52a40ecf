import { X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { errorCode } from '@isomer/service';
import { type Connection, invalid } from './driver.ts';

/** PEM text, and the password of the key. The names are also those of KEDA's scalers. */
export type Certificates = Record<'ca' | 'cert' | 'key' | 'keyPassword', string | undefined>;

/** Under the names of KEDA, Fission, Strimzi and a Secret of type kubernetes.io/tls. */
export function certificatesOf(get: Connection['get']): Certificates {
  return {
    // `ca` comes first: the ca.crt of a Strimzi user is the authority of the clients, which has not signed the brokers.
    ca: get('ca') ?? get('caCert') ?? get('ca.crt'),
    cert: get('cert') ?? get('userCert') ?? get('user.crt') ?? get('tls.crt'),
    key: get('key') ?? get('userKey') ?? get('user.key') ?? get('tls.key'),
    keyPassword: get('keyPassword'),
  };
}

export function secureContextOf({ ca, cert, key, keyPassword }: Certificates): SecureContext {
  if (!cert !== !key) throw invalid('"cert" and "key" go together. Give both, or neither.');
  try {
    // A context takes any text for its authorities, and then trusts nobody.
    if (ca) new X509Certificate(ca);
  } catch {
    throw invalid('"ca" (or "ca.crt") must be the text of one or more PEM certificates, and not a path.');
  }
  try {
    return createSecureContext({ ca, cert, key, passphrase: keyPassword });
  } catch (error) {
    const needs = 'They must be PEM text and belong together, and an encrypted key needs "keyPassword".';
    throw invalid(`The client certificate and its key cannot be used (${errorCode(error)}). ${needs}`);
  }
}
