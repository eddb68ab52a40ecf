import { ACTIVATIONS_PATH, type Activation, USAGE_PATH, type UsageReport } from '@isomer/protocol/billing-api';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';

/** The API of billing-ingest, as a user with that token. */
export class BillingClient {
  readonly #url: string;
  readonly #token: () => Promise<string | undefined> | string | undefined;

  constructor(url: string, token: () => Promise<string | undefined> | string | undefined) {
    this.#url = url;
    this.#token = token;
  }

  async send(path: string, init: RequestInit = {}): Promise<Response> {
    return fetch(this.#url + path, { ...init, headers: { [USER_TOKEN_HEADER]: (await this.#token()) ?? '' } });
  }

  /** Rejects unless it is answered with 2xx. */
  async json<T>(path: string, init?: RequestInit): Promise<T> {
    const response = await this.send(path, init);
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  }

  activation(id: string): Promise<Activation> {
    return this.json(`${ACTIVATIONS_PATH}/${id}`);
  }

  /** Whichever period it fell in, so that a test may run over the end of a month. */
  async recentUsage(filter: { namespace: string; function?: string }): Promise<UsageReport['rows']> {
    const day = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
    const query = new URLSearchParams({ ...filter, from: day(-2), to: day(2) });
    return (await this.json<UsageReport>(`${USAGE_PATH}?${query}`)).rows;
  }

  async billedCalls(name: string, namespace = 'default'): Promise<number> {
    return (await this.recentUsage({ namespace, function: name })).reduce((sum, { calls }) => sum + calls, 0);
  }
}
