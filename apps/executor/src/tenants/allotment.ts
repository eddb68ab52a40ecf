import { deal } from '../deal.ts';
import { idlestOf, type Occupant } from '../fleet/capacity.ts';

/** A function, as far as its tenant's instances go. */
export interface Claimant extends Occupant {
  /** The instances that it means to keep: not those that are on their way out, or wait to replace others. */
  readonly size: number;
  /** Gives up one of those, whatever its MinScale or retainPods. Its running calls finish. */
  shed(): void;
  /** How many its autoscaler could go to, where it has one that is at work. */
  readonly autoscalesTo?: number | undefined;
  limitAutoscaler?(replicas: number): void;
}

/** Idle instances go first, and then those of whichever function has the most. */
export function shrinkTo(most: number, claimants: readonly Claimant[]): void {
  const excess = () => claimants.reduce((sum, { size }) => sum + size, -most);
  for (let steps = excess(); steps > 0 && excess() > 0; steps--) {
    const idlest = idlestOf(claimants);
    if (idlest) idlest.giveUpIdleInstance();
    else claimants.reduce((a, b) => (b.size >= a.size ? b : a)).shed();
  }
}

/** Autoscalers act without asking, so they share what is free: all at their limits, they still fit. */
export function limitAutoscalers(free: number, claimants: readonly Claimant[]): void {
  const scaling = claimants.filter(({ autoscalesTo }) => autoscalesTo !== undefined);
  const wants = scaling.map(({ size, autoscalesTo = 0 }) => Math.max(0, autoscalesTo - size));
  const shares = deal(wants, free);
  for (const [index, each] of scaling.entries()) each.limitAutoscaler?.(each.size + (shares[index] ?? 0));
}
