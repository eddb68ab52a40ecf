import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { createStore, useStore } from './store.ts';

export { pageUrl } from './urls.ts';

const here = createStore(new URL(location.href));

/** Safari throws after 100 changes of the address in ten seconds, which a held key makes. */
const REPLACE_AFTER_MS = 150;
let pendingReplace: number | undefined;

function writeAddress(): void {
  if (pendingReplace === undefined) return;
  clearTimeout(pendingReplace);
  pendingReplace = undefined;
  history.replaceState(null, '', here.get());
}

export function navigate(to: string, { replace = false } = {}): void {
  const url = new URL(to, here.get());
  writeAddress();
  if (replace || url.href === location.href) history.replaceState(null, '', url);
  else history.pushState(null, '', url);
  here.set(url);
}

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest('a[href]') : null;
  const isPlain = event.button === 0 && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (!link || !isPlain || event.defaultPrevented || link.matches('[target], [download]')) return;
  const url = new URL(link.getAttribute('href') ?? '', location.href);
  if (url.origin !== location.origin || /^\/(api|assets)\//.test(url.pathname)) return;
  event.preventDefault();
  navigate(url.href);
}

/** From here on, a plain link within the console loads no new document. */
export function startRouter(): void {
  addEventListener('click', followLink);
  addEventListener('popstate', () => {
    clearTimeout(pendingReplace);
    pendingReplace = undefined;
    here.set(new URL(location.href));
  });
}

export const useLocation = (): URL => useStore(here);

export const Params = createContext<Record<string, string>>({});
export const useParams = (): Record<string, string | undefined> => useContext(Params);

/** State that lives in the address, so that a link or a reload keeps it. Changing it adds nothing to the history. */
export function useQueryParam(name: string, fallback = ''): [string, (value: string) => void] {
  const value = useLocation().searchParams.get(name) ?? fallback;
  const set = (next: string) => {
    const url = new URL(here.get());
    if (next === fallback) url.searchParams.delete(name);
    else url.searchParams.set(name, next);
    here.set(url);
    pendingReplace ??= setTimeout(writeAddress, REPLACE_AFTER_MS);
  };
  return [value, set];
}
