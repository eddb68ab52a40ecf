import { useState } from 'preact/hooks';
import type { AliasRow, CanaryRow, Releases } from '../../../src/contract/index.ts';
import { useQueryParam } from '../../lib/router.tsx';
import { useCommand, useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Empty, Loaded, Page } from '../../ui/index.ts';
import { FunctionFilter } from '../common/function-filter.tsx';
import { EndedCanaries, isLive, LiveCanary } from './canaries.tsx';
import { AliasRollback, CanaryRollback } from './rollback.tsx';
import { Aliases, Versions } from './tables.tsx';

export function ReleasesPage() {
  const namespace = useNamespace();
  const command = useCommand();
  const [name, setName] = useQueryParam('function');
  const [isWatching, setWatching] = useState(false);
  const found = useData<Releases>(apiUrl(['namespaces', namespace, 'releases'], { function: name }), {
    everyMs: isWatching ? 1500 : 5000,
  });
  const live = found.data?.canaries.filter(isLive) ?? [];
  setWatching(live.length > 0);
  const [undoing, setUndoing] = useState<{ alias?: AliasRow; canary?: CanaryRow }>({});
  const dialog = { onDone: found.reload, onClose: () => setUndoing({}) };
  return (
    <Page
      title="Releases"
      description="Versions, the aliases that stand for them, and canaries."
      actions={<FunctionFilter value={name} onChange={setName} />}
    >
      <Loaded from={found}>
        {(releases) =>
          releases.versions.length + releases.aliases.length + releases.canaries.length === 0 ? (
            <Empty
              icon="release"
              title={name ? `${name} has no versions` : 'No versions yet'}
              command={command(`fn publish ${name || 'NAME'}`)}
            >
              A version fixes a function's code and settings, so that you can try a new one on some calls, and go back.
            </Empty>
          ) : (
            <>
              {live.map((canary) => (
                <LiveCanary key={canary.name} canary={canary} onRollBack={() => setUndoing({ canary })} />
              ))}
              <Aliases releases={releases} onRollBack={(alias) => setUndoing({ alias })} />
              <EndedCanaries canaries={releases.canaries.filter((canary) => !isLive(canary))} />
              <Versions releases={releases} />
              {undoing.alias && <AliasRollback {...dialog} alias={undoing.alias} releases={releases} />}
              {undoing.canary && <CanaryRollback {...dialog} canary={undoing.canary} releases={releases} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
