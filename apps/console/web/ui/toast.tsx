import { createStore, useStore } from '../lib/store.ts';

const SHOWN_MS = 6000;
const message = createStore<{ text: string; id: number } | undefined>(undefined);
let timer: number | undefined;

/** Says briefly that something was done. A new message takes the last one's place. */
export function toast(text: string): void {
  clearTimeout(timer);
  timer = setTimeout(() => message.set(undefined), SHOWN_MS);
  message.set({ text, id: timer });
}

/** Always there, since a screen reader announces only changes to a region that it already knows. */
export function Toasts() {
  const current = useStore(message);
  return (
    <div class="toasts" role="status">
      {current && <p key={current.id}>{current.text}</p>}
    </div>
  );
}
