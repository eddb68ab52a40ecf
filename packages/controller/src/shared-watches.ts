import { setMaxListeners } from 'node:events';
import type { KubeObject, Stored } from '@isomer/api';
import { unlessAborted } from '@isomer/service/abort';

type Listener<T> = (key: string, current: Stored<T> | undefined, previous: Stored<T> | undefined) => void;

interface Source<T> {
  start(signal: AbortSignal): Promise<void>;
  values(): Iterable<Stored<T>>;
  onChange(listener: Listener<T>): void;
}

interface Follower<T> {
  onList(objects: Iterable<Stored<T>>): void;
  onChange: Listener<T>;
}

interface Feed<T> {
  source: Source<T>;
  stop: AbortController;
  /** With those that still wait for the first list. */
  users: number;
  followers: Set<Follower<T>>;
}

/** Gives the caches that select the same objects one list, one watch and one copy of each object. */
export class SharedWatches {
  readonly #feeds = new Map<string, Feed<KubeObject>>();

  /** Resolves once the follower has what is known so far. The watch ends when every follower's signal has aborted. */
  async follow<T>(selection: string, open: () => Source<T>, follower: Follower<T>, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const feeds = this.#feeds as unknown as Map<string, Feed<T>>;
    const feed = feeds.get(selection) ?? feedFrom(open());
    feeds.set(selection, feed);
    feed.users++;
    const leave = () => {
      feed.followers.delete(follower);
      if (--feed.users > 0) return;
      feeds.delete(selection);
      feed.stop.abort(signal.reason);
    };
    // One service may have more caches than a signal takes listeners without a warning.
    setMaxListeners(0, signal);
    signal.addEventListener('abort', leave, { once: true });
    await unlessAborted(feed.source.start(feed.stop.signal), signal);
    signal.throwIfAborted();
    feed.followers.add(follower);
    follower.onList(feed.source.values());
  }
}

function feedFrom<T>(source: Source<T>): Feed<T> {
  const followers = new Set<Follower<T>>();
  source.onChange((key, current, previous) => {
    for (const follower of followers) follower.onChange(key, current, previous);
  });
  return { source, stop: new AbortController(), users: 0, followers };
}
