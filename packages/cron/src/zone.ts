import { quote } from '@isomer/api';
import { SECOND_MS } from './calendar.ts';
import { invalidCron } from './errors.ts';

const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;
/** By name in lower case, so there are no more than the zones that exist. */
const zones = new Map<string, Zone>();

export class Zone {
  readonly name: string;
  /** Absent for UTC, which spares most processes the loading of the zone tables. */
  readonly #format: Intl.DateTimeFormat | undefined;

  private constructor(name: string) {
    this.name = name;
    if (name !== 'UTC') this.#format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  }

  static named(name: string): Zone {
    try {
      // `Intl` also takes an offset such as +01:00, which Go does not.
      if (!/^[a-z]/i.test(name)) throw new RangeError(name);
      const zone = zones.get(name.toLowerCase()) ?? new Zone(name);
      zones.set(name.toLowerCase(), zone);
      return zone;
    } catch {
      throw invalidCron(`There is no time zone ${quote(name)}.`, 'Use an IANA name, such as Europe/Berlin or UTC.');
    }
  }

  /** How far its clocks are ahead of UTC, in milliseconds. */
  offsetAt(instant: number): number {
    if (!this.#format) return 0;
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(this.#format.format(instant)) ?? [];
    return (sign === '-' ? -SECOND_MS : SECOND_MS) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  }

  /** The first second with another offset than `from` has. There must be exactly one change up to `to`. */
  changeBetween(from: number, to: number): number {
    const offset = this.offsetAt(from);
    while (to - from > SECOND_MS) {
      const middle = from + Math.floor((to - from) / 2 / SECOND_MS) * SECOND_MS;
      if (this.offsetAt(middle) === offset) from = middle;
      else to = middle;
    }
    return to;
  }

  /** RFC 3339, as its clocks show it. */
  format(instant: number): string {
    const offset = this.offsetAt(instant);
    const suffix =
      offset === 0 ? 'Z' : (offset < 0 ? '-' : '+') + new Date(Math.abs(offset)).toISOString().slice(11, 16);
    return new Date(instant + offset).toISOString().replace(/\.\d+Z$/, suffix);
  }
}
