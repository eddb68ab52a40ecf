import { MASTER_LABELS, type Secret } from '@isomer/api';
import { type Masters, serviceKeys } from '@isomer/hmac-auth';
import { KEY_VARIABLES, NAMESPACE_KEYS_SECRET } from '@isomer/protocol/fetcher';
import { keyFingerprint, OPEN_MASTERS } from '@isomer/protocol/pod-keys';
import { mastersOf } from '@isomer/protocol/tenancy';

const stored = (key: Buffer) => Buffer.from(key.toString('hex')).toString('base64');

/** By these, `rotate-keys` sees that a Secret has followed a step without reading it. */
const labelsOf = ({ current, previous }: Masters) => ({
  [MASTER_LABELS.current]: keyFingerprint(current),
  [MASTER_LABELS.previous]: previous ? keyFingerprint(previous) : '',
});

export function keysSecretFor(namespace: string, masters: Masters | undefined, keyGeneration: number): Secret {
  const own = mastersOf(masters ?? OPEN_MASTERS, keyGeneration);
  const entries = (service: string, name: string, oldName: string) => {
    const [current = '', previous = ''] = serviceKeys(own, service, namespace).map(stored);
    return { [name]: current, [oldName]: previous };
  };
  return {
    metadata: { namespace, name: NAMESPACE_KEYS_SECRET, labels: labelsOf(masters ?? OPEN_MASTERS) },
    type: 'Opaque',
    data: {
      ...entries('fetcher', KEY_VARIABLES.FISSION_FETCHER_KEY, KEY_VARIABLES.FISSION_FETCHER_KEY_OLD),
      ...entries('storagesvc', KEY_VARIABLES.FISSION_STORAGE_KEY, KEY_VARIABLES.FISSION_STORAGE_KEY_OLD),
      ...entries('builder', 'builderKey', 'builderKeyOld'),
    },
  };
}
