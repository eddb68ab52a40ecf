import type { V1PodStatus } from '@kubernetes/client-node';

interface WithStatus {
  status?: V1PodStatus | undefined;
}

export const conditionOf = ({ status }: WithStatus, type: string) =>
  status?.conditions?.find((condition) => condition.type === type);

export const isReady = (pod: WithStatus) => conditionOf(pod, 'Ready')?.status === 'True';
export const hasEnded = ({ status }: WithStatus) => status?.phase === 'Failed' || status?.phase === 'Succeeded';
