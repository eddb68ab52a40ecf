import { createHash } from 'node:crypto';

/** A service by its label `svc`, a function as `fn:NAME`, or one of `API` and `KAFKA`. */
export type Party = string;

export const API = 'api-server';
export const KAFKA = 'kafka';
export const DATABASE = 'statestore';
export const ROUTER = 'router';
export const isFunction = (party: Party) => party.startsWith('fn:');

export interface Fault {
  /** `crash` kills all of PostgreSQL's processes but the first, which then recovers. `restart` replaces it, or the API server. */
  kind: 'kill' | 'pause' | 'cut' | 'crash' | 'restart';
  target: Party;
  /** The other end of a cut. */
  peer?: Party;
  /** Which of the target's pods, counting round. A cut takes them all. */
  replica: number;
  atMs: number;
  forMs: number;
}

export interface Schedule {
  trafficMs: number;
  faults: Fault[];
}

type Card = Pick<Fault, 'kind' | 'target' | 'peer'>;

const BILLING = 'billing-ingest';
const CONSUMER = 'mqtrigger-statestore';
const LINKS: [Party, Party][] = [
  [ROUTER, DATABASE],
  [ROUTER, 'executor'],
  [ROUTER, BILLING],
  [ROUTER, API],
  [ROUTER, 'fn:worker'],
  ['executor', API],
  ['executor', 'fn:worker'],
  [CONSUMER, KAFKA],
  [CONSUMER, ROUTER],
  ['workflow', DATABASE],
  ['workflow', ROUTER],
  ['workflow', API],
  ['event-trigger', DATABASE],
  ['statesvc', DATABASE],
  [BILLING, DATABASE],
];
/** These hold work or usage that was acknowledged. */
const KEEPERS = [BILLING, CONSUMER, 'event-trigger', 'workflow'];

/** The longest outlasts every lease, and is too short for a liveness probe to restart anything. */
const LASTS_MS = { least: 3000, most: 25_000 };
const USUAL_GAP_MS = 20_000;
/** Shares of the run. No service is killed in between, so that its memory has time to show a leak. */
const KILL_WAVES = { first: [0.02, 0.22], last: [0.9, 0.96] } as const;

function dice(seed: number) {
  let throws = 0;
  const share = () => createHash('sha256').update(`${seed}/${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(share() * (most - least));
  const shuffled = <T>(items: T[]) =>
    items
      .map((item) => ({ item, place: share() }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item);
  return { between, shuffled };
}

const cut = ([target, peer]: [Party, Party]): Card => ({ kind: 'cut', target, peer });
const byTime = (faults: Fault[]) => faults.toSorted((a, b) => a.atMs - b.atMs);

/** Each kind once. What takes longest to mend comes first. */
export function shortSchedule(seed: number): Schedule {
  const { between, shuffled } = dice(seed);
  const [killed = '', paused = ''] = shuffled(KEEPERS);
  const links = LINKS.filter((link) => !link.some((party) => party === API || isFunction(party)));
  const cards: [Card, number][] = [
    [{ kind: 'kill', target: ROUTER }, 0],
    [{ kind: 'kill', target: 'fn:worker' }, 0],
    [{ kind: 'kill', target: killed }, 0],
    [{ kind: 'restart', target: API }, 0],
    [{ kind: 'crash', target: DATABASE }, 0],
    [{ kind: 'pause', target: paused }, 4000],
    [{ kind: 'pause', target: 'fn:web' }, 3000],
    [cut(shuffled(links)[0] as [Party, Party]), 3000],
  ];
  const faults = cards.map(([card, forMs], index) => ({
    ...card,
    replica: between(0, 2),
    atMs: 2000 + index * 900 + between(0, 500),
    forMs,
  }));
  return { trafficMs: 14_000, faults };
}

/** Every service is killed and paused, and every link is cut, however few the minutes. */
export function fullSchedule(seed: number, minutes: number, services: string[]): Schedule {
  const { between, shuffled } = dice(seed);
  const trafficMs = minutes * 60_000;

  const spread = (cards: Omit<Fault, 'atMs'>[], [from, to]: readonly [number, number]): Fault[] => {
    const gap = ((to - from) * trafficMs) / cards.length;
    return cards.map((card, index) => ({
      ...card,
      atMs: Math.round(from * trafficMs + index * gap + between(0, gap)),
    }));
  };
  const kills = (targets: Party[]) =>
    shuffled([
      ...targets.map((target) => ({ kind: 'kill' as const, target, replica: 0, forMs: 0 })),
      { kind: 'kill' as const, target: ROUTER, replica: 1, forMs: 0 },
    ]);

  const deck: Card[] = [
    ...[...services, 'fn:web', 'fn:worker'].map((target) => ({ kind: 'pause' as const, target })),
    ...['fn:web', 'fn:worker'].map((target) => ({ kind: 'kill' as const, target })),
    ...LINKS.map(cut),
    { kind: 'crash', target: DATABASE },
    { kind: 'restart', target: DATABASE },
    { kind: 'restart', target: API },
  ];
  const decks = Math.max(1, Math.round(trafficMs / USUAL_GAP_MS / deck.length));
  const longest = Math.min(LASTS_MS.most, LASTS_MS.least + trafficMs / (decks * deck.length));
  const lasts = ({ kind, target }: Card) => kind === 'pause' || kind === 'cut' || target === API;
  const dealt = Array.from({ length: decks }, () => shuffled(deck))
    .flat()
    .map((card) => ({ ...card, replica: between(0, 2), forMs: lasts(card) ? between(LASTS_MS.least, longest) : 0 }));

  const faults = [
    ...spread(kills([...services.filter((name) => name !== DATABASE), 'fn:steady']), KILL_WAVES.first),
    ...spread(dealt, [KILL_WAVES.first[0], KILL_WAVES.last[1]]),
    ...spread(kills([ROUTER, 'executor', ...KEEPERS]), KILL_WAVES.last),
  ];
  return { trafficMs, faults: byTime(faults) };
}

export const nameOf = ({ kind, target, peer }: Card) => `${kind} ${target}${peer ? ` from ${peer}` : ''}`;

export const clockOf = (ms: number) =>
  `${Math.floor(ms / 60_000)}:${(Math.floor((ms % 60_000) / 100) / 10).toFixed(1).padStart(4, '0')}`.padStart(8);

export const lineOf = (fault: Fault) =>
  `${clockOf(fault.atMs)}  ${nameOf(fault)}${fault.forMs > 0 ? ` for ${(fault.forMs / 1000).toFixed(1)} s` : ''}`;
