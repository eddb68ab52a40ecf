// The code and the strategies of the functions that tests deploy.
import { ON_CLUSTER } from './target.ts';

/** An expression for the id of the instance that runs it. See `Target.idOf`. */
export const INSTANCE_ID = ON_CLUSTER ? "require('node:os').hostname()" : 'process.pid';

/** A function whose body is these statements; what they return is its reply. */
export const running = (statements: string) => `
const { readFileSync } = require('node:fs');
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
module.exports = async (ctx) => {
  const { query } = ctx.request;
  return { status: 200, body: String(await (async () => { ${statements} })()) };
};`;

/** Answers with its instance's id after `?ms=` milliseconds. */
export const SLEEPER = running(`await sleep(Number(query.ms ?? 0)); return ${INSTANCE_ID}`);

/** Answers with its instance's id once the `Gate` at `?gate=` opens. */
export const HELD = running(`
  await new Promise((passed) => require('node:http').get(query.gate, { agent: false }, (reply) => passed(reply.resume())));
  return ${INSTANCE_ID}`);

export const answering = (expression: string) => running(`await sleep(5); return ${expression}`);

export const UNLOADABLE = '// Line 2 is wrong.\nmodule.exports = (;';

export const scaled = (ExecutorType: 'newdeploy' | 'container', MinScale: number, MaxScale: number) => ({
  InvokeStrategy: { ExecutionStrategy: { ExecutorType, MinScale, MaxScale } },
});

export const newdeploy = (MinScale: number, MaxScale: number) => scaled('newdeploy', MinScale, MaxScale);

const CONTAINER_PORT = 8080;

/** A plain server around a function's code. Like many, it ends at once on SIGTERM, whatever it is doing. */
const serving = (code: string) => `${code}
const handle = module.exports;
process.on('SIGTERM', () => process.exit());
require('node:http').createServer(async (request, response) => {
  const query = Object.fromEntries(new URL(request.url, 'http://localhost').searchParams);
  const { body } = await handle({ request: { query } });
  require('node:stream').Readable.from(body).pipe(response);
}).listen(${CONTAINER_PORT});`;

/** The platform's own hook would keep each pod for the function's whole timeout. */
const QUICK_TO_GO = { preStop: { sleep: { seconds: 5 } } };

/** The `podspec` of a container function that runs this code in an image that has Node.js. */
export const podspecFor = (name: string, image: string, code: string, lifecycle: object = QUICK_TO_GO) => ({
  containers: [
    {
      name,
      image,
      lifecycle,
      command: ['node', '-e', serving(code)],
      ports: [{ name: 'http', containerPort: CONTAINER_PORT }],
    },
  ],
});

/** A workflow's file. It calls nothing, and waits for an answer: by then a run's history has two events. */
export const APPROVAL = JSON.stringify({
  apiVersion: 'fission.io/v1',
  kind: 'Workflow',
  metadata: { name: 'approval' },
  spec: { startAt: 'approve', states: { approve: { type: 'Task', callback: { timeout: '1h' }, end: true } } },
});
