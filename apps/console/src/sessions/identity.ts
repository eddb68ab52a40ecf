// Who a user is and what they may see, as the API server tells the user themselves.
import { namespaces } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { callerMay } from '@isomer/controller/access-review';
import type { Platform } from '@isomer/platform-client';
import { errorCode } from '@isomer/service/errors';
import type { Session } from '../contract/index.ts';

/** Of a user who may list namespaces but not all of their functions, only so many are asked about. */
const MAX_REVIEWS = 50;

const ownIdentity = {
  kind: 'SelfSubjectReview',
  apiVersion: 'authentication.k8s.io/v1',
  group: 'authentication.k8s.io',
  plural: 'selfsubjectreviews',
  namespaced: false,
};

export async function whoIs({ client }: Platform): Promise<string> {
  const { apiVersion, kind, plural } = ownIdentity;
  const review = {
    method: 'POST',
    kind: ownIdentity,
    path: `/apis/${apiVersion}/${plural}`,
    body: { apiVersion, kind },
  } as const;
  return (await client.request<{ status: { userInfo: { username: string } } }>(review)).status.userInfo.username;
}

export const mayListFunctions = (client: KubeClient, namespace?: string) =>
  callerMay(client, { verb: 'list', group: 'fission.io', resource: 'functions', namespace });

/** Undefined if the user may not list them. */
async function allNamespaces({ client, platformNamespace }: Platform): Promise<string[] | undefined> {
  try {
    const names = (await client.list(namespaces, { metadataOnly: true })).map(({ metadata }) => metadata.name);
    return names.filter((name) => name !== platformNamespace && !/^kube-(system|public|node-lease)$/.test(name));
  } catch (error) {
    if (errorCode(error) === 'FORBIDDEN') return undefined;
    throw error;
  }
}

type Reach = Pick<Session, 'namespaces' | 'isNamespaceListComplete' | 'defaultNamespace' | 'isOperator'>;

export async function reachOf(platform: Platform, user: string, named: string | undefined): Promise<Reach> {
  const { client } = platform;
  const [all, seesEverywhere, isOperator] = await Promise.all([
    allNamespaces(platform),
    mayListFunctions(client),
    callerMay(client, { verb: 'list', group: 'fission.io', resource: 'fissiontenants' }),
  ]);
  const ofAccount = /^system:serviceaccount:([^:]+):/.exec(user)?.[1];
  const likely = [named, ofAccount, platform.namespace].flatMap((name) =>
    name && (all?.includes(name) ?? true) ? name : [],
  );
  let visible = [...new Set([...likely, ...(all ?? [])])];
  if (!seesEverywhere) {
    const verdicts = await Promise.all(visible.slice(0, MAX_REVIEWS).map((name) => mayListFunctions(client, name)));
    visible = visible.filter((_, at) => verdicts[at]);
  }
  return {
    namespaces: visible.toSorted(),
    isNamespaceListComplete: all !== undefined && (seesEverywhere || all.length <= MAX_REVIEWS),
    defaultNamespace: visible[0],
    isOperator,
  };
}
