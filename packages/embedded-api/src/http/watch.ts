import { withMetadata } from '../kinds.ts';
import { readPages } from '../objects/pages.ts';
import type { Selection } from '../objects/selection.ts';
import { ApiError, expired } from '../status.ts';
import type { Change } from '../storage/history.ts';
import type { Backend } from './context.ts';
import type { ReadQuery } from './options.ts';
import type { JsonStream } from './response.ts';
import type { View } from './view.ts';

const CHANGES_PER_WRITE = 100;
const INITIAL_EVENTS_END = { 'k8s.io/initial-events-end': 'true' };

function line(type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR', json: string): string {
  return `{"type":"${type}","object":${json}}\n`;
}

/** One client's watch: a position in its kind's history, moved on as fast as the client reads. */
export class Watch {
  readonly #backend: Backend;
  readonly #selection: Selection;
  readonly #query: ReadQuery;
  readonly #view: View;
  #position: number;
  #ending = false;
  #bookmarkDue = false;
  #cancelBookmark = () => {};
  #wake = () => {};

  constructor(backend: Backend, selection: Selection, query: ReadQuery, view: View) {
    this.#backend = backend;
    this.#selection = selection;
    this.#query = query;
    this.#view = view;
    const { resourceVersion = 0, sendInitialEvents } = query;
    this.#position = sendInitialEvents || resourceVersion === 0 ? backend.store.revision : resourceVersion;
  }

  /** Resolves when the watch is over: at its time limit, when the client leaves, or when the server closes. */
  async run(stream: JsonStream): Promise<void> {
    const { store, clock, limits, watches } = this.#backend;
    const end = () => {
      this.#ending = true;
      this.#wake();
    };
    const timeoutMs = Math.min((this.#query.timeoutSeconds || Number.POSITIVE_INFINITY) * 1000, limits.watchMs);
    const cancelTimeout = clock.after(timeoutMs, end);
    const unsubscribe = store.historyOf(this.#selection.kind).onAppend(() => this.#wake());
    this.#scheduleBookmark();
    watches.add(end);
    stream.closed.addEventListener('abort', end);
    try {
      for await (const text of this.#lines()) {
        if (stream.closed.aborted) return;
        await stream.write(text);
      }
      stream.end();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      stream.end(line('ERROR', JSON.stringify(error.toStatus())));
    } finally {
      cancelTimeout();
      this.#cancelBookmark();
      unsubscribe();
      watches.delete(end);
    }
  }

  #scheduleBookmark(): void {
    this.#cancelBookmark = this.#backend.clock.after(this.#backend.limits.bookmarkMs, () => {
      this.#scheduleBookmark();
      this.#bookmarkDue = true;
      this.#wake();
    });
  }

  async *#lines(): AsyncGenerator<string> {
    yield* this.#initialLines();
    while (!this.#ending) {
      const changes = this.#takeChanges();
      if (changes.length > 0) yield changes.map((change) => this.#lineFor(change)).join('');
      else if (this.#bookmarkDue) yield this.#bookmark();
      else await this.#idle();
    }
    // Lets the client resume from here, even after a restart.
    yield this.#takeChanges()
      .map((change) => this.#lineFor(change))
      .join('') + this.#bookmark();
  }

  *#initialLines(): Generator<string> {
    const { store, limits } = this.#backend;
    const { resourceVersion = 0, sendInitialEvents } = this.#query;
    // A version from the future belongs to another database, and only a new list can set the client right.
    if (resourceVersion > store.revision) throw expired(resourceVersion);
    if (!(sendInitialEvents ?? resourceVersion === 0)) return;
    for (const rows of readPages(store, this.#selection, { revision: this.#position, afterKey: '' }, limits)) {
      yield rows.map((row) => line('ADDED', this.#view.object(row.json))).join('');
    }
    if (sendInitialEvents) yield this.#bookmark(INITIAL_EVENTS_END);
  }

  #takeChanges(): Change[] {
    const { store } = this.#backend;
    const history = store.historyOf(this.#selection.kind);
    if (!history.covers(this.#position)) throw expired(this.#position);
    const changes = history.after(this.#position, CHANGES_PER_WRITE);
    this.#position = changes[CHANGES_PER_WRITE - 1]?.revision ?? store.revision;
    return changes;
  }

  /** An object that enters or leaves the selection is, to this client, added or deleted. */
  #lineFor({ revision, before, after }: Change): string {
    const was = before !== undefined && this.#selection.matches(before);
    if (after && this.#selection.matches(after)) return line(was ? 'MODIFIED' : 'ADDED', this.#view.object(after.json));
    if (!was) return '';
    const last = withMetadata(JSON.parse(before.json), { resourceVersion: String(revision) });
    return line('DELETED', this.#view.object(JSON.stringify(last)));
  }

  #bookmark(annotations?: object): string {
    this.#bookmarkDue = false;
    if (!this.#query.allowWatchBookmarks) return '';
    return line('BOOKMARK', this.#view.bookmark({ resourceVersion: String(this.#position), annotations }));
  }

  #idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
