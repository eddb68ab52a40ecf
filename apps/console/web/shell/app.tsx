import { useEffect, useLayoutEffect } from 'preact/hooks';
import { refreshSession, sessionState } from '../lib/api.ts';
import { navigate } from '../lib/router.tsx';
import { SignedIn, signIn } from '../lib/session.ts';
import { onChangeElsewhere } from '../lib/storage.ts';
import { useStore } from '../lib/store.ts';
import { useAction } from '../lib/use-action.ts';
import { ErrorNotice } from '../ui/index.ts';
import { Shell } from './shell.tsx';
import { Entrance, SignInPage } from './sign-in.tsx';
import './shell.css';

const codeInAddress = () => new URLSearchParams(location.hash.slice(1)).get('code');

/** Signs in by the link's code, if there is one. A used link is no matter to a browser that is signed in already. */
async function enter(): Promise<void> {
  const code = codeInAddress();
  if (!code) return refreshSession();
  navigate(location.origin + location.pathname + location.search, { replace: true });
  try {
    await signIn({ code });
  } catch (error) {
    await refreshSession();
    if (!sessionState.get()?.isSignedIn) throw error;
  }
}

export function App() {
  const session = useStore(sessionState);
  const entering = useAction(enter);

  useLayoutEffect(() => {
    void entering.run();
    addEventListener('hashchange', () => codeInAddress() && entering.run());
    onChangeElsewhere('csrfToken', () => refreshSession().catch(() => {}));
  }, []);
  useEffect(() => void (session?.isSignedIn && entering.reset()), [session?.isSignedIn]);

  if (session?.isSignedIn) {
    return (
      <SignedIn value={session}>
        <Shell key={session.user} />
      </SignedIn>
    );
  }
  if (session) return <SignInPage method={session.method} hasEnded={session.hasEnded} linkError={entering.error} />;
  if (!entering.error) return null;
  return (
    <Entrance title="The console cannot start">
      <ErrorNotice error={entering.error} onRetry={entering.run} />
    </Entrance>
  );
}
