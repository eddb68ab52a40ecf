import { configMaps, type Environment, isPlatformSecret, type Stored, secrets } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { type ReadData, resolveVariables } from '@isomer/pod-spec';
import { builderContainers } from '@isomer/protocol/builds';
import { PlatformError } from '@isomer/service';

export interface BuilderVariables {
  values: Record<string, string>;
  /** Of the Secrets and ConfigMaps that were read. A digest of these, unlike one of the values, gives nothing away. */
  versions: string[];
}

export async function readVariables(
  client: KubeClient,
  environment: Stored<Environment>,
  signal: AbortSignal,
): Promise<BuilderVariables> {
  const { namespace } = environment.metadata;
  const versions: string[] = [];
  const read: ReadData = async (kind, name, optional) => {
    const ref = { namespace, name };
    const isSecret = kind === 'Secret';
    if (isSecret && isPlatformSecret(name))
      throw new PlatformError('BUILD_FAILED', `Secret "${name}" holds the platform's keys. Name a Secret of your own.`);
    const found = await (isSecret ? client.get(secrets, ref, { signal }) : client.get(configMaps, ref, { signal }));
    if (!found && !optional) {
      throw new PlatformError('BUILD_FAILED', `There is no ${kind} "${name}", which the builder's variables name.`, {
        hint: 'Create it, and ask for the build again with "isomer pkg rebuild".',
      });
    }
    versions.push(`${found?.metadata.uid}/${found?.metadata.resourceVersion}`);
    const encode = (value: string) => (isSecret ? value : Buffer.from(value).toString('base64'));
    return new Map(Object.entries(found?.data ?? {}).map(([key, value]) => [key, encode(value)]));
  };
  return { values: await resolveVariables(builderContainers(environment), read), versions };
}
