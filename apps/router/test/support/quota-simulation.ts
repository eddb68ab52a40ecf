import { ManualClock } from '@isomer/service/testing';
import { Redis } from 'ioredis';
import { Allowance } from '../../src/quotas/allowance.ts';
import { LEDGER_SCRIPT } from '../../src/quotas/ledger-script.ts';

export const PATIENCE_MS = 250;
const STEP_MS = 5;
let accounts = 0;

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The most of `times`, which are in order, that fall in any 60 s. */
export function busiestMinute(times) {
  let first = 0;
  return times.reduce((most, time, index) => {
    while (time - times[first] > 60_000) first++;
    return Math.max(most, index - first + 1);
  }, 0);
}

/**
 * Routers' real allowances on a manual clock, and the real script in a real Redis, which is told the time. Between them
 * is a network that delays every message, and repeats some asks: at once, or after later ones.
 */
export function simulate(url, limits, { seed = 1, routers: count = 3 } = {}) {
  const redis = new Redis(url);
  redis.defineCommand('exchange', { numberOfKeys: 1, lua: LEDGER_SCRIPT });
  const key = `simulation:${++accounts}`;
  const clock = new ManualClock();
  const random = seeded(seed);
  const travel = (arrive) => clock.after(1 + random() * 4, arrive);
  const arrived = [];
  /** How far Redis's clock is ahead of the routers'. */
  const skew = { ms: 0 };
  const seen = { starts: [], refusals: 0, running: 0, mostRunning: 0, longestWaitMs: 0, exchanges: 0 };

  const routers = Array.from({ length: count }, (_, index) => {
    const router = { starts: 0, isDead: false, hear() {} };
    const ledger = {
      isUp: true,
      patienceMs: PATIENCE_MS,
      exchange: (_account, ask) =>
        new Promise((resolve) => {
          if (router.isDead) return;
          const named = { ...ask, router: String(index) };
          seen.exchanges++;
          travel(() => {
            arrived.push({ ask: named, answer: resolve });
            if (random() < 0.2) clock.after(random() < 0.5 ? 0 : random() * 3000, () => arrived.push({ ask: named }));
          });
        }),
      follow(_account, listener) {
        router.hear = listener;
        return () => {};
      },
    };
    function openAllowance() {
      router.allowance = new Allowance(key, ledger, clock);
      router.allowance.setLimits(limits);
    }
    openAllowance();

    /** Resolves to whether the call started. */
    async function call(lastsMs) {
      const { allowance } = router;
      const askedAt = clock.now();
      const denial = await allowance.enter();
      seen.longestWaitMs = Math.max(seen.longestWaitMs, clock.now() - askedAt);
      if (denial) {
        seen.refusals++;
        return false;
      }
      router.starts++;
      seen.starts.push(clock.now());
      seen.mostRunning = Math.max(seen.mostRunning, ++seen.running);
      clock.after(lastsMs, () => {
        seen.running--;
        allowance.leave();
      });
      return true;
    }
    function setUp(isUp) {
      ledger.isUp = isUp;
      router.hear();
    }
    return Object.assign(router, { openAllowance, call, setUp });
  });

  // The connection has heard what a script published by the time that it has the answer to a later command.
  const listening = new Redis(url).on('message', (_channel, notice) => {
    const [sender, about] = notice.split(' ');
    if (about === key) notices.push(Number(sender));
  });
  const notices = [];
  const subscribed = listening.subscribe('isomer:quotas');

  async function run(ms) {
    await subscribed;
    for (const until = clock.now() + ms; clock.now() < until; ) {
      await clock.advance(STEP_MS);
      const batch = arrived.splice(0);
      if (batch.length === 0) continue;
      const now = Math.floor(clock.now()) + skew.ms;
      const grants = await Promise.all(batch.map(({ ask }) => redis.exchange(key, JSON.stringify({ ...ask, now }))));
      await listening.ping();
      for (const [index, { answer }] of batch.entries()) if (answer) travel(() => answer(JSON.parse(grants[index])));
      for (const sender of notices.splice(0)) {
        for (const [index, router] of routers.entries()) if (index !== sender) travel(() => router.hear());
      }
    }
  }

  /** Calls that come at random, `perSecond` to each router, and last up to `lastsMs`. Returns what ends them. */
  function traffic(perSecond, lastsMs, targets = routers) {
    let cancel;
    const next = () => {
      cancel = clock.after((-Math.log(1 - random()) * 1000) / (perSecond * targets.length), () => {
        void targets[Math.floor(random() * targets.length)].call(random() * lastsMs);
        next();
      });
    };
    next();
    return () => cancel();
  }

  const close = () => Promise.all([redis.quit(), listening.quit()]);
  return { routers, seen, skew, run, traffic, [Symbol.asyncDispose]: close };
}
