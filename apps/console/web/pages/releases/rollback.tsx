import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { AliasRow, CanaryRow, Releases, Rollback, RolledBack } from '../../../src/contract/index.ts';
import { request } from '../../lib/api.ts';
import { formatAgo } from '../../lib/format.ts';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { Checkbox, ConfirmDialog, Notice, Select, toast } from '../../ui/index.ts';
import { targetsOf } from './targets.ts';

interface DialogProps {
  releases: Releases;
  onDone(): void;
  onClose(): void;
}

interface RollbackProps extends Omit<DialogProps, 'releases'> {
  kind: 'aliases' | 'canaries';
  name: string;
  /** The alias that moves, if one does. */
  alias: AliasRow | undefined;
  to?: string;
  children: ComponentChildren;
}

function RollbackDialog({ kind, name, alias, to, children, onDone, onClose }: RollbackProps) {
  const namespace = useNamespace();
  const [detach, setDetach] = useState(false);
  const rollBack = async () => {
    if (to === '') throw new Error('Choose a version.');
    const url = apiUrl(['namespaces', namespace, kind, name, 'rollback']);
    const result = await request<RolledBack>(url, { method: 'POST', body: { to, detach } satisfies Rollback });
    toast(`Rolled back: ${result.to} gets every call.`);
    onDone();
  };
  return (
    <ConfirmDialog danger title={`Roll back ${name}?`} confirmLabel="Roll back" onConfirm={rollBack} onClose={onClose}>
      <div class="stack">
        {children}
        {alias?.isOwnedBySpec && (
          <Notice tone="warn" title={`A spec directory owns the alias ${alias.name}.`}>
            <p>Applying it again would undo the rollback.</p>
            <Checkbox label="Take it out of the directory's care" checked={detach} onChange={setDetach} />
          </Notice>
        )}
      </div>
    </ConfirmDialog>
  );
}

export function AliasRollback({ alias, releases, ...props }: DialogProps & { alias: AliasRow }) {
  // Fixed on opening: what is confirmed must be what was read.
  const [{ suggested, targets }] = useState(targetsOf(alias, releases));
  const [to, setTo] = useState(suggested ?? '');
  const options = targets.map((value) => {
    const version = releases.versions.find(({ name }) => name === value);
    return { value, label: version ? `${value}, published ${formatAgo(version.publishedAt)}` : value };
  });
  if (!suggested) options.unshift({ value: '', label: 'Choose a version: it has none to go back to' });
  return (
    <RollbackDialog {...props} kind="aliases" name={alias.name} alias={alias} to={to}>
      <p>
        Every trigger that calls {alias.function}:{alias.name} follows at once, and a canary on it ends. Running calls
        finish where they are.
      </p>
      <Select label="Send all calls to" value={to} onChange={setTo} options={options} />
    </RollbackDialog>
  );
}

export function CanaryRollback({ canary, releases, ...props }: DialogProps & { canary: CanaryRow }) {
  const alias = releases.aliases.find(({ name }) => name === canary.alias);
  return (
    <RollbackDialog {...props} kind="canaries" name={canary.name} alias={alias}>
      <p>
        All calls go back to <strong>{canary.old}</strong> at once, and {canary.new} gets none. The canary ends, and
        cannot be started again.
      </p>
    </RollbackDialog>
  );
}
