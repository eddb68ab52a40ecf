import { afterAll, beforeAll } from '@jest/globals';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction } from '../support/resources.ts';

/** A function whose body is these statements; what they return is its reply. */
export const running = (statements) => `
const { readFileSync } = require('node:fs');
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
module.exports = async (ctx) => {
  const { query } = ctx.request;
  return { status: 200, body: String(await (async () => { ${statements} })()) };
};`;

/** Answers with its process id after `?ms=` milliseconds. */
export const SLEEPER = running('await sleep(Number(query.ms ?? 0)); return process.pid');

export const newdeploy = (MinScale, MaxScale) => ({
  InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'newdeploy', MinScale, MaxScale } },
});

export const distinct = (replies, field = 'text') => [...new Set(replies.map((reply) => reply[field]))];

/** One platform for a whole test file, with the Environment `node`. */
export function usePlatform(variables = {}) {
  const shared = {
    platform: undefined,
    client: undefined,
    /** Resolves to the function's URL. */
    async deploy(name, code, spec) {
      await addFunction(shared.client, name, code, spec);
      return `${shared.platform.url}/${name}`;
    },
  };
  beforeAll(async () => {
    shared.platform = await Platform.start({ variables });
    shared.client = shared.platform.client;
    await addEnvironment(shared.client);
  });
  afterAll(() => shared.platform?.[Symbol.asyncDispose]());
  return shared;
}
