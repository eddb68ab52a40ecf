import { deterministic, toText, type Workload } from './workload.ts';

type State = { trimmed: number; payloads: string[] };
type Input =
  | { op: 'append'; payloads: string[]; expectedHead?: number | undefined }
  | { op: 'read'; after: number }
  | { op: 'info' }
  | { op: 'trim'; through: number };
type Output = { head: number; status?: string; trimmed?: number; bytes?: number } | [number, string][] | null;

const MAX_EVENTS = 8;

function apply(state: State, input: Input): [Output, State] {
  const { trimmed, payloads } = state;
  const head = trimmed + payloads.length;
  switch (input.op) {
    case 'info':
      return [{ head, trimmed, bytes: payloads.join('').length }, state];
    case 'read': {
      const events = payloads.map((payload, index): [number, string] => [trimmed + index + 1, payload]);
      return [events.filter(([seq]) => seq > input.after), state];
    }
    case 'trim': {
      const through = Math.max(trimmed, Math.min(head, input.through));
      return [null, { trimmed: through, payloads: payloads.slice(through - trimmed) }];
    }
    case 'append': {
      if ((input.expectedHead ?? head) !== head) return [{ status: 'conflict', head }, state];
      const longer = [...payloads, ...input.payloads];
      if (longer.length > MAX_EVENTS) return [{ status: 'full', head }, state];
      return [
        { status: 'appended', head: trimmed + longer.length },
        { trimmed, payloads: longer },
      ];
    }
  }
}

export const logWorkload: Workload<State, Input, Output> = {
  initial: { trimmed: 0, payloads: [] },
  step: deterministic(apply),
  reads: ['read', 'info'],
  finalCalls: [{ op: 'info' }, { op: 'read', after: 0 }],

  *calls({ below, token }) {
    for (let head = 0; ; ) {
      const roll = below(9);
      let output: Output | undefined;
      if (roll < 5) {
        const payloads = Array.from({ length: 1 + below(2) }, token);
        output = yield { op: 'append', payloads, expectedHead: roll < 3 ? head : undefined };
      } else if (roll === 5) output = yield { op: 'info' };
      else if (roll === 6) yield { op: 'trim', through: Math.max(0, head - below(4)) };
      else yield { op: 'read', after: Math.max(0, head - below(MAX_EVENTS)) };
      if (output && 'head' in output) head = output.head;
    }
  },

  async perform({ log }, stream, input) {
    switch (input.op) {
      case 'info': {
        const { head, trimmed, bytes } = await log.info(stream);
        return { head, trimmed, bytes };
      }
      case 'read':
        return (await log.read(stream, { after: input.after })).map(({ seq, payload }) => [seq, toText(payload)]);
      case 'trim':
        await log.trim(stream, { through: input.through });
        return null;
      case 'append': {
        const events = input.payloads.map((payload) => ({ type: 'proof', payload: Buffer.from(payload) }));
        const options = { expectedHead: input.expectedHead, maxEvents: MAX_EVENTS };
        const { status, head } = await log.append(stream, events, options);
        return { status, head };
      }
    }
  },
};
