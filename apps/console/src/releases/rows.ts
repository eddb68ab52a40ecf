import {
  type CanaryConfig,
  canaryConfigs,
  type FunctionAlias,
  type FunctionVersion,
  functionAliases,
  functionVersions,
  httpTriggers,
  RELEASE_ANNOTATIONS,
  type Stored,
} from '@isomer/api';
import type { Platform } from '@isomer/platform-client';
import { currentCondition } from '@isomer/platform-client/conditions';
import { targetsOf } from '@isomer/platform-client/routes';
import { isOwnedBySpec } from '@isomer/platform-client/spec-marks';
import { aliasTarget, canaryPlan, isFinished, readUses, rollbackTarget, type Uses } from '@isomer/releases';
import type { AliasRow, CanaryRow, Releases, VersionRow } from '../contract/index.ts';
import { ifAvailable, listAll } from '../find.ts';
import { conditionsOf } from '../functions/state.ts';

const MAX_VERSIONS = 500;

function versionRow({ metadata, spec }: FunctionVersion, uses: Uses | undefined): VersionRow {
  return {
    name: metadata.name,
    function: spec.functionName,
    number: Number(spec.sequence),
    publishedAt: spec.publishedAt,
    digest: spec.packageDigest,
    description: metadata.annotations?.[RELEASE_ANNOTATIONS.description],
    usedBy: [...(uses?.get(metadata.name) ?? [])],
  };
}

function aliasRow(alias: FunctionAlias): AliasRow {
  const { functionName, weight = 100, secondaryVersion } = alias.spec;
  const sides = [
    { version: aliasTarget(alias), percent: weight },
    { version: secondaryVersion, percent: 100 - weight },
  ];
  return {
    name: alias.metadata.name,
    function: functionName,
    shares: sides.flatMap(({ version, percent }) => (version ? { version, percent } : [])),
    history: (alias.status?.history ?? []).map(({ version, switchedAt }) => ({ version, switchedAt })).reverse(),
    rollbackTarget: rollbackTarget(alias),
    isOwnedBySpec: isOwnedBySpec(alias),
    conditions: conditionsOf(alias),
  };
}

function canaryRow(canary: Stored<CanaryConfig>): CanaryRow {
  const { metadata, spec, status } = canary;
  const progress = status?.progress;
  const state = currentCondition(canary, 'Progressing');
  const { increment, stepMs, threshold, minCalls } = canaryPlan(canary);
  const { trigger, oldfunction, newfunction } = progress ?? spec;
  return {
    name: metadata.name,
    trigger,
    old: oldfunction,
    new: newfunction,
    alias: progress?.alias || undefined,
    status: isFinished(canary)
      ? (status?.status as CanaryRow['status'])
      : state?.status === 'True'
        ? 'running'
        : 'waiting',
    message: state?.message,
    progress: progress && {
      step: progress.step,
      weight: progress.weight,
      calls: Number(progress.calls),
      failures: Number(progress.failures),
      since: progress.since,
    },
    increment,
    stepMs,
    threshold,
    minCalls,
    createdAt: metadata.creationTimestamp,
  };
}

export async function listReleases(platform: Platform, functionName: string | undefined): Promise<Releases> {
  const [allVersions, aliases, canaries, routes] = await Promise.all([
    listAll(platform, functionVersions),
    listAll(platform, functionAliases),
    listAll(platform, canaryConfigs),
    functionName ? ifAvailable(listAll(platform, httpTriggers)) : undefined,
  ]);
  const isWanted = ({ spec }: FunctionVersion | FunctionAlias) => !functionName || spec.functionName === functionName;
  const versions = allVersions
    .filter(isWanted)
    .sort(
      (a, b) => Date.parse(b.spec.publishedAt) - Date.parse(a.spec.publishedAt) || b.spec.sequence - a.spec.sequence,
    );
  const uses = versions.length > 0 ? await ifAvailable(readUses(platform.client, platform.namespace)) : undefined;
  const sides = new Set([functionName, ...versions.map(({ metadata }) => metadata.name)]);
  const ownRoutes = routes
    ?.filter((route) => targetsOf(route).includes(functionName ?? ''))
    .map(({ metadata }) => metadata.name);
  const concerns = (row: CanaryRow) => sides.has(row.old) || sides.has(row.new) || ownRoutes?.includes(row.trigger);
  return {
    versions: versions.slice(0, MAX_VERSIONS).map((version) => versionRow(version, uses)),
    omittedVersions: Math.max(0, versions.length - MAX_VERSIONS),
    aliases: aliases.filter(isWanted).map(aliasRow),
    canaries: canaries
      .map(canaryRow)
      .filter((row) => !functionName || concerns(row))
      .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt)),
  };
}
