import type { Failure, Session, SignedOut } from '../../src/contract/index.ts';
import { recall } from './storage.ts';
import { createStore } from './store.ts';

export { apiUrl } from './urls.ts';

export class ApiError extends Error implements Failure {
  /** 0 if there was no answer. */
  readonly status: number;
  readonly code: string;
  readonly hint: string | undefined;

  constructor(status: number, { code, message, hint }: Failure) {
    super(message);
    this.status = status;
    this.code = code;
    this.hint = hint;
  }

  get isOff(): boolean {
    return this.code === 'TURNED_OFF';
  }

  /** Asking again may well work. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || (this.status >= 500 && !this.isOff);
  }
}

export function asApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  return new ApiError(0, { code: 'FAILED', message: thrown instanceof Error ? thrown.message : String(thrown) });
}

/** Unknown until the server has said. `hasEnded` means that a request found the session gone. */
export const sessionState = createStore<Session | (SignedOut & { hasEnded?: boolean }) | undefined>(undefined);

export interface RequestOptions {
  method?: 'GET' | 'POST' | 'DELETE';
  body?: unknown;
  signal?: AbortSignal;
}

/** Without it, a read that is never answered would end a page's polling unseen. */
const READ_LIMIT_MS = 45_000;

export const unreachable = () =>
  new ApiError(0, {
    code: 'UNREACHABLE',
    message: 'The console’s server does not answer.',
    hint: 'Check your connection, and that the platform is running.',
  });

async function failureOf(response: Response): Promise<ApiError> {
  const failure: Partial<Failure> | null = await response.json().catch(() => null);
  if (typeof failure?.code === 'string' && typeof failure.message === 'string') {
    return new ApiError(response.status, failure as Failure);
  }
  return new ApiError(response.status, {
    code: 'UNEXPECTED',
    message: `The answer was HTTP ${response.status}, and not the console’s own.`,
    hint: 'Check any proxy in front of the console.',
  });
}

/** A successful response, whose body is still to be read. */
export async function send(url: string, { method = 'GET', body, signal }: RequestOptions = {}): Promise<Response> {
  const headers = new Headers({ 'x-csrf-token': recall('csrfToken') ?? '' });
  if (method !== 'GET') headers.set('content-type', 'application/json');
  const json = method === 'GET' ? undefined : JSON.stringify(body ?? {});
  const response = await fetch(url, { method, signal, headers, body: json }).catch(() => {
    throw unreachable();
  });
  if (response.ok) return response;
  const error = await failureOf(response);
  if (error.code === 'SIGNED_OUT') await refreshSession().catch(() => {});
  throw error;
}

export async function request<T>(url: string, options: RequestOptions = {}): Promise<T> {
  const limits = options.method ? [] : [AbortSignal.timeout(READ_LIMIT_MS)];
  const response = await send(url, { ...options, signal: AbortSignal.any(limits.concat(options.signal ?? [])) });
  return response.json().catch(() => {
    throw unreachable();
  });
}

export async function refreshSession(): Promise<void> {
  const before = sessionState.get();
  const now = await request<Session | SignedOut>('/api/session');
  // A sign-in or sign-out meanwhile knows better.
  if (sessionState.get() !== before) return;
  if (now.isSignedIn) sessionState.set(now);
  else if (before?.isSignedIn !== false) sessionState.set({ ...now, hasEnded: before !== undefined });
}
