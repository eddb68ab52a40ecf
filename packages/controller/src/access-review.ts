import type { Identity } from './certificate-proof.ts';
import type { KubeClient } from './client.ts';
import { collectionPath, type Kind } from './paths.ts';

export interface Permission {
  verb: string;
  /** The core group if absent. */
  group?: string;
  resource: string;
  subresource?: string;
  /** All namespaces if absent. */
  namespace?: string;
  name?: string;
}

const reviewKind = (kind: string): Kind => ({
  kind,
  apiVersion: 'authorization.k8s.io/v1',
  group: 'authorization.k8s.io',
  plural: `${kind.toLowerCase()}s`,
  namespaced: false,
});

const ownReviews = reviewKind('SelfSubjectAccessReview');
const reviews = reviewKind('SubjectAccessReview');

async function review(client: KubeClient, kind: Kind, spec: object, asToken?: string): Promise<boolean> {
  const { status } = await client.request<{ status?: { allowed?: boolean } }>({
    method: 'POST',
    kind,
    path: collectionPath(kind, undefined),
    body: { apiVersion: kind.apiVersion, kind: kind.kind, spec },
    asToken,
  });
  return status?.allowed === true;
}

/** Whether the client, or else the holder of `token`, has a permission. Anyone may ask this. */
export function callerMay(client: KubeClient, permission: Permission, token?: string): Promise<boolean> {
  return review(client, ownReviews, { resourceAttributes: permission }, token);
}

/** Whether someone else has a permission. The client must be allowed to create SubjectAccessReviews. */
export function subjectMay(client: KubeClient, subject: Identity, permission: Permission): Promise<boolean> {
  return review(client, reviews, { ...subject, resourceAttributes: permission });
}
