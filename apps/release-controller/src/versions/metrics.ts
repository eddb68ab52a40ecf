import { collect, type Registry } from '@isomer/service';

/** Fission's counters of automatic publishing and of retention, for one term as leader. */
export function countVersions(registry: Registry, term: AbortSignal) {
  const counts = { publishes: { created: 0, unchanged: 0, deferred: 0 }, deleted: 0, referenced: 0 };
  const counter = (name: string, help: string, read: Parameters<typeof collect>[2]) =>
    collect(registry, { name: `fission_${name}_total`, help, type: 'counter' }, read, term);
  counter('autopublish', 'Times that a function was considered for a new version', () =>
    Object.entries(counts.publishes).map(([result, value]) => ({ labels: { result }, value })),
  );
  counter('versiongc_deleted', 'Versions that retention deleted', () => [{ labels: {}, value: counts.deleted }]);
  counter('versiongc_skipped', 'Times that retention spared a version', () => [
    { labels: { reason: 'referenced' }, value: counts.referenced },
  ]);
  return counts;
}

export type VersionCounts = ReturnType<typeof countVersions>;
