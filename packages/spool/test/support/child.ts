// Records a call every 100 ms of a clock of its own, says how many, and then waits to be killed.
import { Registry, silentLogger } from '@isomer/service';
import { ManualClock } from '@isomer/service/testing';
import { openSpool } from '../../src/index.ts';
import { aCall, MASTERS, SOURCE } from './world.ts';

const [BILLING_URL, SPOOL_DIRECTORY] = process.argv.slice(2);
const [clock, registry] = [new ManualClock(), new Registry()];
const settings = { BILLING_URL, SPOOL_DIRECTORY };
const spool = await openSpool({ name: 'router', settings, masters: MASTERS, clock, registry, log: silentLogger });
const calls = [];
for (let count = 0; count < 39; count++) {
  const call = aCall();
  spool.call(SOURCE, call);
  calls.push({ id: call.id, at: clock.now() });
  await clock.advance(100);
}
console.log(JSON.stringify({ calls, now: clock.now() }));
process.stdin.resume();
