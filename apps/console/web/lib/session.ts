import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { NewSession, Session, SignedOut, SignIn } from '../../src/contract/index.ts';
import { request, sessionState } from './api.ts';
import { useParams } from './router.tsx';
import { remember } from './storage.ts';

export const SignedIn = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SignedIn);
  if (!session) throw new Error('Only a page inside the shell has a session.');
  return session;
}

export function useNamespace(): string {
  const { namespace } = useParams();
  if (!namespace) throw new Error('This page’s route has no namespace.');
  return namespace;
}

/** Makes a command line for the page's namespace. */
export function useCommand(): (args: string) => string {
  const { namespace } = useParams();
  const { platform } = useSession();
  const isImplied = !namespace || (platform === 'standalone' && namespace === 'default');
  return (args) => `isomer ${args}${isImplied ? '' : ` -n ${namespace}`}`;
}

export async function signIn(body: SignIn): Promise<void> {
  const { csrfToken, ...session } = await request<NewSession>('/api/session', { method: 'POST', body });
  remember('csrfToken', csrfToken);
  sessionState.set(session);
}

export async function signOut(): Promise<void> {
  sessionState.set(await request<SignedOut>('/api/session', { method: 'DELETE' }));
  remember('csrfToken', '');
}
