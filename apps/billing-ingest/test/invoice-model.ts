// What invoices should say, worked out from single records in whole numbers. It shares no code with the service.

const DIGITS = { USD: 2, JPY: 0, KWD: 3 };
const MB_MS = 1_024_000n;
const MILLION = 1_000_000n;

const nextMonth = (period) => new Date(Date.parse(`${period}-15`) + 31 * 86_400_000).toISOString().slice(0, 7);
const min = (a, b) => (a - b < 0n ? a : b);
const add = (map, key, value) => map.set(key, (map.get(key) ?? 0n) + value);
const total = (values) => values.reduce((a, b) => a + b, 0n);

function daysIn(period) {
  const days = Array.from({ length: 31 }, (_, index) => new Date(Date.parse(period) + index * 86_400_000));
  return days.map((day) => day.toISOString().slice(0, 10)).filter((day) => day.startsWith(period));
}

export function decimal(units, digits) {
  const text = String(units < 0 ? -units : units).padStart(digits + 1, '0');
  return (units < 0 ? '-' : '') + (digits ? `${text.slice(0, -digits)}.${text.slice(-digits)}` : text);
}

/** A plan is `{ name, currency, first, changes: [day, prices][] }`. Its prices are in millionths, for one unit. */
const pricesOn = (plan, day) => plan.changes.findLast(([from]) => from <= day)?.[1] ?? plan.first;

function billedMs(runMs, { step, minimum }) {
  const over = runMs % step;
  return BigInt(Math.max(minimum, over === 0 ? runMs : runMs - over + step));
}

/** Lines as `[kind, minor units]`, but for allowances. It walks through the days, filling one bucket for each line. */
function price(plan, period, entries) {
  const cells = new Map();
  for (const { day, name, warmMbMs, memoryMb, runMs, sign } of entries) {
    if (!day.startsWith(period)) continue;
    if (warmMbMs !== undefined) add(cells, `warm ${day} ${name}`, warmMbMs);
    else {
      add(cells, `calls ${day} ${name}`, sign);
      add(cells, `compute ${day} ${name}`, sign * BigInt(memoryMb) * billedMs(runMs, pricesOn(plan, day)));
    }
  }
  const daily = new Map();
  for (const [key, value] of cells) if (value > 0n) add(daily, key.slice(0, key.lastIndexOf(' ')), value);

  const days = daysIn(period);
  return ['calls', 'compute', 'warm'].flatMap((kind) => {
    const unit = kind === 'calls' ? 1n : MB_MS;
    const buckets = new Map();
    let [free, paid, span, before] = [0n, 0n, 0, ''];
    for (const day of days) {
      const prices = pricesOn(plan, day);
      if (JSON.stringify(prices) !== before) span++;
      before = JSON.stringify(prices);
      let left = daily.get(`${kind} ${day}`) ?? 0n;
      const allowance = BigInt({ calls: prices.freeCalls, compute: prices.freeGbSeconds, warm: 0 }[kind]) * unit;
      const given = allowance > free ? min(left, allowance - free) : 0n;
      [free, left] = [free + given, left - given];
      const tiers = kind === 'compute' ? prices.tiers : [{ price: prices[kind] }];
      for (const [index, tier] of tiers.entries()) {
        const taken = tier.upTo ? min(left, BigInt(tier.upTo) * unit - paid) : left;
        if (taken <= 0n) continue;
        add(buckets, `${span} ${index}`, taken * BigInt(tier.price));
        [paid, left] = [paid + taken, left - taken];
      }
    }
    const [scale, divisor] = [10n ** BigInt(DIGITS[plan.currency]), MILLION * unit];
    return [...buckets.values()].map((cost) => [kind, (2n * cost * scale + divisor) / (2n * divisor)]);
  });
}

export class Model {
  invoices = [];
  #plans = new Map();
  #accounts = new Map();
  #delivered = new Set();
  #format;

  constructor(timeZone) {
    this.#format = new Intl.DateTimeFormat('sv-SE', { timeZone });
  }

  dayAt = (time) => this.#format.format(time);
  periodAt = (time) => this.dayAt(time).slice(0, 7);

  #account(namespace) {
    const fresh = { entries: [], choices: [], credits: [], billed: new Map(), closed: undefined };
    return this.#accounts.get(namespace) ?? this.#accounts.set(namespace, fresh).get(namespace);
  }

  /** Undefined if it has none, and null if its plan is missing. */
  #planOf(account, period) {
    if (account.billed.has(period)) return account.billed.get(period).plan;
    const name = account.choices.findLast(({ from }) => from <= period)?.name;
    return this.#plans.get(name ?? 'default')?.plan ?? (name ? null : undefined);
  }

  /** Whether it is allowed. */
  applyPlan(plan) {
    const { plan: before, invoiced = '' } = this.#plans.get(plan.name) ?? {};
    const terms = (one, day) => JSON.stringify([one.currency, pricesOn(one, day)]);
    const turns = ['0', ...[...plan.changes, ...(before?.changes ?? [])].map(([day]) => day)];
    if (turns.some((day) => day <= invoiced && terms(before, day) !== terms(plan, day))) return false;
    this.#plans.set(plan.name, { plan, invoiced });
    return true;
  }

  choose(namespace, name, now) {
    const { choices } = this.#account(namespace);
    if (choices.length > 0 && choices.at(-1).name === name) return;
    for (const choice of choices) if (!this.#plans.has(choice.name ?? 'default')) choice.name = name;
    choices.push({ from: choices.length > 0 ? this.periodAt(now) : '', name });
  }

  deliver(sequence, records) {
    if (this.#delivered.has(sequence)) return;
    this.#delivered.add(sequence);
    for (const { namespace, name, at, memoryMb, instanceMs, runMs, earlierMs, isBilled } of records) {
      const { entries } = this.#account(namespace);
      const entry = { day: this.dayAt(at), name, memoryMb };
      if (instanceMs !== undefined) entries.push({ ...entry, warmMbMs: BigInt(instanceMs * memoryMb) });
      // A call that is not billed adds nothing, but its period has been used.
      else entries.push({ ...entry, runMs, sign: isBilled ? 1n : 0n });
      if (earlierMs !== undefined) entries.push({ ...entry, runMs: earlierMs, sign: -1n });
    }
  }

  /** Whether it is allowed. `amount` is in whole units. */
  credit(namespace, amount, now) {
    const account = this.#account(namespace);
    const plan = this.#planOf(account, this.periodAt(now));
    if (!plan || account.entries.length + account.choices.length === 0) return false;
    const { currency } = plan;
    account.credits.push({ currency, period: this.periodAt(now), units: BigInt(amount * 10 ** DIGITS[currency]) });
    return true;
  }

  /** Closes every period that had ended at that time. */
  close(time) {
    const held = new Set();
    for (let period = '2026-01'; period < this.periodAt(time); period = nextMonth(period)) {
      for (const namespace of [...this.#accounts.keys()].sort()) {
        const account = this.#account(namespace);
        const starts = [...account.entries.map(({ day }) => day.slice(0, 7)), ...account.credits.map((c) => c.period)];
        const next = account.closed ? nextMonth(account.closed) : starts.sort()[0];
        if (next === period && !held.has(namespace) && !this.#settle(namespace, account, period)) held.add(namespace);
      }
    }
  }

  #settle(namespace, account, period) {
    const used = [...new Set(account.entries.map(({ day }) => day.slice(0, 7)))].filter((one) => one <= period).sort();
    if (used.some((one) => this.#planOf(account, one) === null)) return false;
    const sheets = new Map();
    const sheet = (currency) => sheets.get(currency) ?? sheets.set(currency, []).get(currency);
    for (const one of [...used.filter((one) => one === period), ...used.filter((one) => one !== period)]) {
      const plan = this.#planOf(account, one);
      const lines = plan ? price(plan, one, account.entries) : [];
      const units = total(lines.map(([, amount]) => amount));
      const owed = units - (account.billed.get(one)?.units ?? 0n);
      account.billed.set(one, { plan, units });
      if (!plan) continue;
      const known = this.#plans.get(plan.name);
      known.invoiced = [known.invoiced, daysIn(one).at(-1)].sort()[1];
      // Usage that is all free is invoiced too. At a price for everything, it would make a line.
      const dear = { ...plan, first: unfree(plan.first), changes: plan.changes.map(([day, p]) => [day, unfree(p)]) };
      if (one === period && price(dear, one, account.entries).length > 0) {
        sheet(plan.currency).push(...lines.map(([kind, amount]) => [kind, one, amount]));
      } else if (owed !== 0n) sheet(plan.currency).push(['adjustment', one, owed]);
    }
    for (const credit of account.credits) if (credit.period <= period) sheet(credit.currency);
    for (const { currency, units } of account.credits) sheets.get(currency)?.push(['credit', period, -units]);
    account.credits = account.credits.filter(({ currency }) => !sheets.has(currency));
    for (const currency of [...sheets.keys()].sort()) {
      const text = (units) => decimal(units, DIGITS[currency]);
      this.invoices.push({
        number: `INV-${String(this.invoices.length + 1).padStart(6, '0')}`,
        namespace,
        period,
        currency,
        lines: sheet(currency).map(([kind, of, units]) => `${kind} ${of} ${text(units)}`),
        total: text(total(sheet(currency).map(([, , units]) => units))),
      });
    }
    account.closed = period;
    return true;
  }

  /** What a period costs by whole calls, as if each had come as one record, and on time. In minor units. */
  costOf(namespace, period, calls) {
    const plan = this.#planOf(this.#account(namespace), period);
    const entries = calls
      .filter((call) => call.namespace === namespace && (call.isBilled || call.instanceMs !== undefined))
      .map(({ name, at, memoryMb, runMs, instanceMs }) => {
        const warmMbMs = instanceMs === undefined ? undefined : BigInt(instanceMs * memoryMb);
        return { day: this.dayAt(at), name, memoryMb, runMs, warmMbMs, sign: 1n };
      });
    return plan ? total(price(plan, period, entries).map(([, units]) => units)) : 0n;
  }
}

const unfree = (prices) => ({ ...prices, freeCalls: 0, freeGbSeconds: 0 });
