import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Failure, SignedOut } from '../../src/contract/index.ts';
import type { TokenContext } from '../lib/kubeconfig.ts';
import { signIn } from '../lib/session.ts';
import { useAction } from '../lib/use-action.ts';
import { Button, Card, Command, ErrorNotice, Facts, Notice, Select, TextField, Toasts } from '../ui/index.ts';
import { Brand } from './brand.tsx';

const MAX_KUBECONFIG_BYTES = 4 * 1024 * 1024;

export function Entrance({ title, children }: { title: string; children: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · Isomer`;
    document.querySelector('h1')?.focus();
  }, [title]);
  return (
    <main class="entrance">
      <Brand />
      <Card>
        <div class="stack">
          <h1 tabIndex={-1}>{title}</h1>
          {children}
        </div>
      </Card>
      <Toasts />
    </main>
  );
}

async function readContexts(file: File): Promise<TokenContext[]> {
  if (file.size > MAX_KUBECONFIG_BYTES) throw new Error('This file is not a kubeconfig: it is larger than 4 MiB.');
  const { decodeFile, tokenContextsOf } = await import('../lib/kubeconfig.ts');
  return tokenContextsOf(decodeFile(new Uint8Array(await file.arrayBuffer())));
}

/** A kubeconfig may hold other clusters' tokens, so the user sees which one is sent before it is. */
function TokenForm() {
  const picker = useRef<HTMLInputElement>(null);
  const [token, setToken] = useState('');
  const [contexts, setContexts] = useState<TokenContext[]>([]);
  const [chosen, setChosen] = useState('');
  const context = contexts.find(({ name }) => name === chosen) ?? contexts[0];

  const action = useAction(async (file?: File) => {
    if (file) return setContexts(await readContexts(file));
    if (context) return signIn({ token: context.token, namespace: context.namespace });
    if (token.trim() === '') throw new Error('Paste a token, or choose a kubeconfig file.');
    return signIn({ token });
  });
  const submit = (event: Event) => {
    event.preventDefault();
    void action.run();
  };
  const read = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) void action.run(file);
    currentTarget.value = '';
  };

  return (
    <form class="stack" onSubmit={submit}>
      {context ? (
        <>
          <Select
            label="Context"
            value={context.name}
            onChange={setChosen}
            options={contexts.map(({ name }) => ({ value: name, label: name }))}
          />
          <Facts
            items={[
              context.server && ['Cluster', context.server],
              context.namespace && ['Namespace', context.namespace],
            ]}
          />
          <p class="muted">Only this context’s token leaves your browser.</p>
        </>
      ) : (
        <TextField label="Kubernetes token" type="password" value={token} onChange={setToken} />
      )}
      <ErrorNotice error={action.error} />
      <div class="entrance-buttons">
        <Button type="submit" variant="primary" busy={action.busy}>
          Sign in
        </Button>
        <Button
          icon={context ? undefined : 'file'}
          onClick={() => (context ? setContexts([]) : picker.current?.click())}
        >
          {context ? 'Paste a token instead' : 'Choose a kubeconfig file'}
        </Button>
      </div>
      <input ref={picker} type="file" hidden onChange={read} />
    </form>
  );
}

interface SignInProps {
  method: SignedOut['method'];
  hasEnded: boolean | undefined;
  linkError: Failure | undefined;
}

export function SignInPage({ method, hasEnded, linkError }: SignInProps) {
  return (
    <Entrance title="Sign in">
      <ErrorNotice error={linkError} />
      {hasEnded && !linkError && <Notice>Your session has ended.</Notice>}
      {method === 'token' && <TokenForm />}
      <p class="muted">
        {method === 'token'
          ? 'Or open the console from a terminal, with any kubeconfig:'
          : 'Run this in a terminal. It opens the console, signed in as you.'}
      </p>
      <Command text="isomer console" />
    </Entrance>
  );
}
