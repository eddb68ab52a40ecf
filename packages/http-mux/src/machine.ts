import { Assertion, type Instruction, Op, type Program } from './program.ts';

// A Pike machine: all alternatives advance together, so each instruction runs at most once per character.
// re2js has one too, but it cannot count its steps or stop halfway, and a shared router must do both.

export interface Meter {
  /** Counted down. Below zero, the work was cut short. */
  steps: number;
}

/** Where groups began and ended, latest first. Threads share their common past, so forking costs nothing. */
export interface Capture {
  slot: number;
  position: number;
  earlier: Capture | undefined;
}

/** In order of preference. */
class Threads {
  readonly instructions: Instruction[] = [];
  readonly captures: Capture[] = [];
  count = 0;
}

class Machine {
  #current = new Threads();
  #next = new Threads();
  /** For each instruction, the round in which it last ran. */
  #lastRound = new Float64Array(0);
  #round = 0;
  #instructions: readonly Instruction[] = [];
  #text = '';
  #steps = 0;

  run(program: Program, text: string, start: number, end: number | undefined, meter: Meter): Capture | undefined {
    this.#load(program, text, meter.steps);
    this.#follow(program.start, start, { slot: 0, position: start, earlier: undefined });
    let matched: Capture | undefined;
    for (let position = start; this.#next.count > 0 && this.#steps >= 0; ) {
      const { instructions, captures, count } = this.#beginRound();
      const character = position < (end ?? text.length) ? text.codePointAt(position) : undefined;
      const after = position + (character !== undefined && character > 0xffff ? 2 : 1);
      for (let thread = 0; thread < count; thread++) {
        const instruction = instructions[thread] as Instruction;
        const capture = captures[thread] as Capture;
        if (instruction.op === Op.match && (end === undefined || position === end)) {
          matched = capture;
          break; // The remaining threads are less preferred.
        }
        if (character !== undefined && instruction.matchRune(character)) this.#follow(instruction.out, after, capture);
      }
      position = after;
    }
    meter.steps = this.#steps;
    return this.#steps >= 0 ? matched : undefined;
  }

  #load({ instructions }: Program, text: string, steps: number): void {
    if (this.#lastRound.length < instructions.length) this.#lastRound = new Float64Array(instructions.length);
    this.#instructions = instructions;
    this.#text = text;
    this.#steps = steps;
    this.#beginRound();
  }

  #beginRound(): Threads {
    const ready = this.#next;
    this.#next = this.#current;
    this.#next.count = 0;
    this.#current = ready;
    this.#round++;
    return ready;
  }

  /** Runs on from `index` until each branch needs a character or has matched. */
  #follow(index: number, position: number, capture: Capture): void {
    while (this.#lastRound[index] !== this.#round) {
      this.#lastRound[index] = this.#round;
      this.#steps--;
      const instruction = this.#instructions[index] as Instruction;
      index = instruction.out;
      switch (instruction.op) {
        case Op.alt:
        case Op.altMatch:
          this.#follow(instruction.out, position, capture);
          index = instruction.arg;
          break;
        case Op.capture:
          capture = { slot: instruction.arg, position, earlier: capture };
          break;
        case Op.assert:
          if ((instruction.arg & ~assertionsAt(this.#text, position)) !== 0) return;
          break;
        case Op.nop:
          break;
        case Op.fail:
          return;
        default:
          this.#next.instructions[this.#next.count] = instruction;
          this.#next.captures[this.#next.count++] = capture;
          return;
      }
    }
  }
}

const WORD_CHARACTER = /\w/;

function assertionsAt(text: string, position: number): number {
  const before = text.charAt(position - 1);
  const after = text.charAt(position);
  const isBoundary = WORD_CHARACTER.test(before) !== WORD_CHARACTER.test(after);
  let holding: number = isBoundary ? Assertion.wordBoundary : Assertion.notWordBoundary;
  if (before === '') holding |= Assertion.textStart | Assertion.lineStart;
  if (before === '\n') holding |= Assertion.lineStart;
  if (after === '') holding |= Assertion.textEnd | Assertion.lineEnd;
  if (after === '\n') holding |= Assertion.lineEnd;
  return holding;
}

// A run never yields or calls out, so one machine and its buffers serve every lookup.
const machine = new Machine();

/** Matches `text` from `start` to exactly `end` or, without one, to wherever the program prefers. */
export function runProgram(
  program: Program,
  text: string,
  start: number,
  end: number | undefined,
  meter: Meter,
): Capture | undefined {
  return machine.run(program, text, start, end, meter);
}
