import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatClock, formatCompact, formatCount, formatDay } from '../../lib/format.ts';
import { linePath, timeTicks, valueTicks } from './scale.ts';
import './chart.css';

export interface Series {
  name: string;
  color: 'blue' | 'red' | 'teal' | 'amber';
  /** One for each step. `null` is a step with nothing to measure. */
  values: readonly (number | null)[];
}

export interface ChartProps {
  label: string;
  /** Bars of several series overlap, so a later one should be a part of an earlier one. */
  kind: 'bars' | 'lines';
  /** When the first step begins, in milliseconds. */
  start: number;
  stepMs: number;
  series: readonly Series[];
  /** Without it, the values are counts. */
  format?: (value: number) => string;
  /** Said over a chart that has nothing to draw. */
  empty?: string;
  height?: number;
}

const MARGIN = { top: 8, right: 4, bottom: 22, left: 48 };
const TIME_LABEL_WIDTH = 72;
const DAY_MS = 86_400_000;

function useWidth() {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}

function tickLabel(at: number): string {
  const time = formatClock(at).slice(0, 5);
  return time === '00:00' ? formatDay(at) : time;
}

function stepLabel(at: number, stepMs: number): string {
  if (stepMs >= DAY_MS) return formatDay(at);
  const time = (moment: number) => formatClock(moment).slice(0, stepMs < 60_000 ? 8 : 5);
  return `${formatDay(at)}, ${time(at)}–${time(at + stepMs)}`;
}

/** Values over time. To a keyboard or a screen reader it is a slider, whose arrow keys read out each step. */
export function Chart({ label, kind, start, stepMs, series, format, empty, height = 140 }: ChartProps) {
  const [element, width] = useWidth();
  const [pointed, setPointed] = useState<number>();
  const steps = series[0]?.values.length ?? 0;
  const within = (index: number) => Math.max(0, Math.min(steps - 1, index));
  const cursor = within(pointed ?? steps);

  const max = Math.max(0, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const isEmpty = series.every(({ values }) => values.every((value) => (kind === 'bars' ? !value : value === null)));
  const levels = isEmpty ? [0] : valueTicks(max, !format);
  const floor = height - MARGIN.bottom;
  const plotWidth = Math.max(0, width - MARGIN.left - MARGIN.right);
  const slot = plotWidth / Math.max(1, steps);
  const x = (step: number) => MARGIN.left + step * slot;
  const y = (value: number) => floor - (value / (levels.at(-1) || 1)) * (floor - MARGIN.top);
  const gap = Math.min(2, slot * 0.25);
  // One error among a million calls is still drawn.
  const bar = (value: number | null, step: number) =>
    value ? `M${x(step) + gap / 2} ${floor}V${Math.min(y(value), floor - 2)}h${slot - gap}V${floor}z` : '';
  const times = timeTicks(start, start + steps * stepMs, plotWidth / TIME_LABEL_WIDTH)
    .map((at) => ({ at, left: x((at - start) / stepMs) }))
    .filter(({ left }) => left < width - 20);

  const when = stepLabel(start + cursor * stepMs, stepMs);
  const readings = series.map(({ name, color, values }) => {
    const value = values[cursor] ?? null;
    return { name, color, text: value === null ? 'none' : (format ?? formatCount)(value) };
  });

  const point = ({ clientX, currentTarget }: PointerEvent & { currentTarget: Element }) =>
    setPointed(Math.floor((clientX - currentTarget.getBoundingClientRect().left - MARGIN.left) / slot));
  const move = (event: KeyboardEvent) => {
    const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -steps, End: steps }[event.key];
    if (event.key === 'Escape') setPointed(undefined);
    if (by === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    setPointed(cursor + by);
  };

  return (
    <div
      ref={element}
      class="chart"
      style={{ height: `${height}px` }}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={within(steps)}
      aria-valuenow={cursor}
      aria-valuetext={`${when}: ${readings.map(({ name, text }) => `${name} ${text}`).join(', ')}`}
      onPointerMove={point}
      onPointerLeave={() => setPointed(undefined)}
      onFocus={() => setPointed(cursor)}
      onBlur={() => setPointed(undefined)}
      onKeyDown={move}
    >
      {width > 0 && (
        <svg width={width} height={height} aria-hidden="true">
          {pointed !== undefined && (
            <rect class="chart-cursor" x={x(cursor)} y={MARGIN.top} width={slot} height={floor - MARGIN.top} />
          )}
          {levels.map((level) => (
            <g key={level} transform={`translate(0 ${Math.round(y(level)) + 0.5})`}>
              <line x1={MARGIN.left} x2={MARGIN.left + plotWidth} />
              <text x={MARGIN.left - 8} dy="0.32em" text-anchor="end">
                {level === 0 ? 0 : (format ?? formatCompact)(level)}
              </text>
            </g>
          ))}
          {times.map(({ at, left }) => (
            <text key={at} x={left} y={height - 4} text-anchor="middle">
              {tickLabel(at)}
            </text>
          ))}
          {series.map(({ name, color, values }) => (
            <path
              key={name}
              class={`chart-${kind} color-${color}`}
              d={kind === 'bars' ? values.map(bar).join('') : linePath(values, (step) => x(step + 0.5), y)}
            />
          ))}
        </svg>
      )}
      {isEmpty && empty && <p class="chart-empty muted">{empty}</p>}
      {pointed !== undefined && (
        <div
          class="chart-tip"
          style={x(cursor) < width / 2 ? { left: `${x(cursor + 1) + 8}px` } : { right: `${width - x(cursor) + 8}px` }}
        >
          <p class="muted">{when}</p>
          {readings.map(({ name, color, text }) => (
            <p key={name} class={`chart-key color-${color}`}>
              {name} <b>{text}</b>
            </p>
          ))}
        </div>
      )}
    </div>
  );
}

export function Legend({ series }: { series: readonly Series[] }) {
  return (
    <div class="chart-legend muted">
      {series.map(({ name, color }) => (
        <span key={name} class={`chart-key color-${color}`}>
          {name}
        </span>
      ))}
    </div>
  );
}
