import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { type InstanceSummary, instancesPath, type LogEntry, logsPath } from '@isomer/protocol/executor-api';

/** Asks the executor what a user may ask. */
export class ExecutorClient {
  readonly url: string;
  readonly #token: () => Promise<string | undefined>;

  constructor(url: string, token: () => Promise<string | undefined>) {
    this.url = url;
    this.#token = token;
  }

  async instances(namespace: string): Promise<InstanceSummary[]> {
    return JSON.parse(await this.#get(instancesPath(namespace)));
  }

  async logs(namespace: string, name: string): Promise<LogEntry[]> {
    const lines = (await this.#get(logsPath(namespace, name))).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  async #get(path: string): Promise<string> {
    const response = await fetch(this.url + path, { headers: { [USER_TOKEN_HEADER]: (await this.#token()) ?? '' } });
    if (!response.ok) throw new Error(`The executor answered ${response.status}: ${await response.text()}`);
    return response.text();
  }
}
