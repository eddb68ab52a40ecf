// The MCP service under the chart's roles and network policies, with two replicas.
import { expect, test } from '@jest/globals';
import { connectAgent } from '../support/mcp.ts';
import { eventually } from '../support/patience.ts';
import { useStage } from '../support/stage.ts';
import { isomer, readyPods, upgrade } from './support/index.ts';

const longTest = process.env.ISOMER_TEST_SHORT ? test.skip : test;
const t = useStage('mcp', { poolsize: 1 });
const WAITER = `module.exports = ({ request: { body } }) => body.wait ? new Promise(() => {}) : { status: 200, body: 'done' };`;

longTest(
  'a session works on both replicas, and a cancellation finds its call on the other',
  async () => {
    const undo = await upgrade({ mcp: { enabled: true, replicas: 2, preStopSleep: 0 } });
    try {
      await t.deploy('waiter', WAITER, { requestsPerPod: 5 });
      const ok = async (line: string) => {
        const outcome = await isomer([...line.split(' '), '--namespace', t.namespace]);
        expect(outcome).toMatchObject({ code: 0 });
        return outcome.stdout.trim();
      };
      const key = await ok('apikey create agent --mcp');
      await ok('fn update --name waiter --expose-as-mcp --tool-name wait --tool-description Waits');
      expect(await ok('fn tools')).toMatch(/^wait +waiter .* True/m);

      const [one, two] = (await readyPods('svc=mcp')).map(({ ip }) => ip);
      const toEither = (_url, init) => fetch(`http://${init.body?.includes('tools/call') ? one : two}:8890/mcp`, init);
      const agent = await eventually(() => connectAgent(`http://${two}:8890/mcp`, key, toEither));
      const hasCalls = (count: number) =>
        eventually(async () => {
          expect(await (await fetch(`http://${one}:8080/metrics`)).text()).toContain(`_open{kind="calls"} ${count}`);
        });
      await eventually(async () => expect((await agent.callTool({ name: 'wait' })).content[0].text).toBe('done'));
      const giveUp = new AbortController();
      const call = agent.callTool({ name: 'wait', arguments: { wait: true } }, { signal: giveUp.signal });
      await hasCalls(1);
      giveUp.abort();
      await expect(call).rejects.toThrow();
      await hasCalls(0);
      expect(await (await fetch(`http://${one}:8080/metrics`)).text()).toContain('outcome="cancelled"} 1');
      await agent.close();
    } finally {
      await undo();
    }
  },
  300_000,
);
