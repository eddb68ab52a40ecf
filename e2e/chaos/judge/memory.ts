import type { Finding } from '../../bench/report.ts';
import type { Evidence, MemorySample } from '../evidence.ts';

/** In a shorter run, a process is still warming up. */
export const LEAST_RUN_MS = 600_000;
const MIB = 2 ** 20;
/** A heap grows in steps, and a pool of connections fills and empties. */
const ALLOWED = { share: 0.1, bytes: 8 * MIB, openFiles: 20 };

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const lengthOf = (life: MemorySample[]) => (life.at(-1)?.at ?? 0) - (life[0]?.at ?? 0);

const least = (values: number[]) => Math.min(...values);

/** A figure for the middle and for the last third. The first is for warming up. */
function thirds(life: MemorySample[], field: 'bytes' | 'heapBytes' | 'openFiles', figure = median): [number, number] {
  const values = life.flatMap((sample) => sample[field] ?? []);
  const third = Math.floor(values.length / 3);
  return [figure(values.slice(third, 2 * third)), figure(values.slice(2 * third))];
}

function judgeLife(life: MemorySample[]) {
  const [[before, after], [filesBefore, filesAfter]] = [thirds(life, 'bytes'), thirds(life, 'openFiles')];
  const excess = (after - before) / Math.max(ALLOWED.bytes, ALLOWED.share * before);
  const mib = (bytes: number) => (bytes / MIB).toFixed(1);
  // The least is nearest to what is alive. It tells a leak from a heap that has only been given more room.
  const heap = thirds(life, 'heapBytes', least);
  const ofHeap = heap.every(Number.isFinite) ? ` (heap ${heap.map(mib).join(' to ')})` : '';
  return {
    excess,
    isFlat: excess <= 1 && filesAfter - filesBefore <= ALLOWED.openFiles,
    measured: `${mib(before)} to ${mib(after)} MiB${ofHeap}, ${filesBefore} to ${filesAfter} files, in ${Math.round(lengthOf(life) / 60_000)} min`,
  };
}

/** Each service by the worst of its processes that lived for half of the run. */
export function judgeMemory({ memory, trafficMs }: Pick<Evidence, 'memory' | 'trafficMs'>): Finding[] {
  if (trafficMs < LEAST_RUN_MS) return [];
  const target = `at most ${100 * ALLOWED.share}% or ${ALLOWED.bytes / MIB} MiB, and ${ALLOWED.openFiles} files, more`;
  const services = [...Map.groupBy(memory, ({ service }) => service)].sort(([a], [b]) => a.localeCompare(b));
  if (services.length === 0) services.push(['any service', []]);
  return services.map(([service, samples]) => {
    const lives = [...Map.groupBy(samples, ({ life }) => life).values()];
    const judged = lives.filter((life) => lengthOf(life) >= trafficMs / 2).map(judgeLife);
    const [worst] = judged.sort((a, b) => Number(a.isFlat) - Number(b.isFlat) || b.excess - a.excess);
    const measured = worst?.measured ?? 'no process lived for half of the run';
    return { what: `Memory of ${service}`, measured, target, met: worst?.isFlat ?? false, kind: 'errors' };
  });
}
