import type { ConditionUpdate } from '@isomer/controller';
import type { Deployment } from '@isomer/controller/cluster-kinds';
import type { Report } from '../connector/wire.ts';
import { both } from '../triggers/readiness.ts';
import type { ScaledObject } from './kinds.ts';
import { REVISION_ANNOTATION } from './plan.ts';

export interface Observed {
  deployment: Deployment;
  scaledObject: ScaledObject;
  report: Report | undefined;
  /** False for an image that is not ours. */
  canReport: boolean;
}

export const revisionOf = ({ spec }: Deployment) => spec?.template.metadata?.annotations?.[REVISION_ANNOTATION];

/** The connector's own trouble comes first, since it names the cause best; then Kubernetes', then KEDA's. */
export function conditionsOf({ deployment, scaledObject, report, canReport }: Observed): ConditionUpdate[] {
  const { spec, status, metadata } = deployment;
  const isWanted = spec?.replicas !== 0;
  const said = isWanted && report && report.revision === revisionOf(deployment) ? report.conditions : [];
  if (said.some(({ type, status }) => type === 'Ready' && status === 'False')) return said;

  const look = `See "kubectl -n ${metadata.namespace} describe pods -l app=${metadata.name}".`;
  const stuck =
    status?.conditions?.find(({ type, status }) => `${type} ${status}` === 'ReplicaFailure True') ??
    status?.conditions?.find(({ type, status }) => `${type} ${status}` === 'Progressing False');
  if (stuck && isWanted && said.length === 0) {
    return both('False', {
      reason: 'ConnectorFailed',
      message: `The connector does not start: ${stuck.message} ${look}`,
    });
  }
  const scaler = scaledObject.status?.conditions?.find(({ type }) => type === 'Ready');
  if (scaler?.status === 'False') {
    return both('False', {
      reason: 'ScalerFailed',
      message: `KEDA cannot scale the connector: ${scaler.message ?? scaler.reason}`,
    });
  }
  if (said.length > 0) return said;
  if (!isWanted)
    return both('True', { reason: 'ScaledToZero', message: 'KEDA starts the connector when messages wait.' });
  const isUp = (status?.availableReplicas ?? 0) > 0 && status?.updatedReplicas === status?.replicas;
  if (!isUp)
    return both('Unknown', { reason: 'ConnectorStarting', message: `The connector's pod is not up yet. ${look}` });
  if (!canReport)
    return both('True', {
      reason: 'ConnectorRunning',
      message: "The operator's connector runs. Only its log says more.",
    });
  const message = 'The connector runs, but has not reported. If this lasts, read its log: it may not reach mq-trigger.';
  return both('Unknown', { reason: 'ConnectorSilent', message });
}
