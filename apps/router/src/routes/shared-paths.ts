import type { HostRules } from '@isomer/protocol/host-rules';
import { CALLBACK_PREFIX } from '@isomer/protocol/workflow-api';
import { OrderedGroups } from '@isomer/service';
import type { PathClaim } from './path-claim.ts';
import { firstSegmentOf, type Rejection } from './route.ts';

const PLATFORM_SEGMENTS = ['router-healthz', 'readyz', '_version', 'fission-function', 'v1', 'auth', '.well-known'];
/** Has one spelling, whether or not paths are decoded, and no proxy reads it as `.`, `..` or two segments. */
const PLAIN_SEGMENT = /^(?!\.+$)[\w.~-]{1,63}$/;

/**
 * Who has each first segment of the paths on hosts that nobody claims. A segment is either held by one confined tenant
 * or open to all of the operator's namespaces. The answer depends only on the present claims and tenants.
 */
export class SharedPaths {
  readonly #tenants: HostRules;
  readonly #platforms: Set<string>;
  readonly #literals = new OrderedGroups<PathClaim>();
  /** The operator's claims whose first segment varies, by the text that it starts with. */
  readonly #templates = new OrderedGroups<PathClaim>();
  /** The segments whose first claim is a tenant's. Only these can change hands when a template comes or goes. */
  readonly #sought = new Set<string>();
  readonly #holders = new Map<string, string>();

  constructor(tenants: HostRules, loginPath: string) {
    this.#tenants = tenants;
    this.#platforms = new Set([
      ...PLATFORM_SEGMENTS,
      ...[loginPath, CALLBACK_PREFIX].map((path) => firstSegmentOf(path).segment),
    ]);
  }

  /** The confined tenant whose segment this request's path is in. */
  holderAt(path: string): string | undefined {
    if (this.#holders.size === 0) return undefined;
    const end = path.indexOf('/', 1);
    return this.#holders.get(path.slice(1, end < 0 ? undefined : end));
  }

  /** Oldest first. */
  claimsOn(segment: string): readonly PathClaim[] {
    return this.#literals.get(segment);
  }

  /** Returns the segments that have changed hands. */
  replace(before: PathClaim | undefined, after: PathClaim | undefined): string[] {
    if (before) this.#listsFor(before)?.delete(before.segment, before);
    if (after) this.#listsFor(after)?.add(after.segment, after);
    return [before, after].flatMap((claim) => this.#segmentsOf(claim)).filter((segment) => this.review(segment));
  }

  /** Returns whether it has changed hands. Needed too when the tenant of that name changes. */
  review(segment: string): boolean {
    const [first] = this.#literals.get(segment);
    if (first?.isConfined) this.#sought.add(segment);
    else this.#sought.delete(segment);
    const holder = this.#findHolder(segment, first);
    if (holder === this.#holders.get(segment)) return false;
    if (holder) this.#holders.set(segment, holder);
    else this.#holders.delete(segment);
    return true;
  }

  /** `age` is the trigger's, as `ageOf` gives it. */
  refusalOf(claim: PathClaim, age: string): Rejection | undefined {
    const { namespace, segment, isConfined, isTemplate } = claim;
    const holder = isTemplate ? undefined : this.#holders.get(segment);
    if (holder === namespace || (!holder && !isConfined)) return undefined;
    const reservedFor = this.#tenants.tenantOf(segment);
    if (!isConfined && reservedFor && age < reservedFor.order) return undefined;
    const isOwnFree = isConfined && !this.#platforms.has(namespace);
    const fix = `${isOwnFree ? `Start the path with /${namespace}/` : 'Choose another first segment'}, or set spec.host.`;
    const problem = this.#problemWith(claim);
    if (problem) return { reason: 'PathNotAllowed', message: `${problem} ${fix}` };
    // The same words whether it is reserved or in use, which would otherwise tell which tenants exist.
    return { reason: 'PathTaken', message: `Paths under /${segment} belong to another namespace. ${fix}` };
  }

  /** What rules a tenant's claim out, whoever else is there. */
  #problemWith({ segment, isTemplate, isConfined }: PathClaim): string | undefined {
    if (!isConfined) return undefined;
    if (isTemplate || !PLAIN_SEGMENT.test(segment)) {
      return 'Without a host, the first segment must be 1 to 63 letters, digits or "-._~", with no variable.';
    }
    return this.#platforms.has(segment) ? `Paths under /${segment} are the platform's.` : undefined;
  }

  #listsFor(claim: PathClaim): OrderedGroups<PathClaim> | undefined {
    if (this.#problemWith(claim)) return undefined;
    return claim.isTemplate ? this.#templates : this.#literals;
  }

  #segmentsOf(claim: PathClaim | undefined): string[] {
    if (!claim || this.#problemWith(claim)) return [];
    return claim.isTemplate ? [...this.#sought].filter((text) => text.startsWith(claim.segment)) : [claim.segment];
  }

  #findHolder(segment: string, first: PathClaim | undefined): string | undefined {
    if (this.#platforms.has(segment)) return undefined;
    const named = this.#tenants.tenantOf(segment);
    if (named) return named.isTrusted ? undefined : segment;
    return first?.isConfined && !this.#isUnderOlderTemplate(first) ? first.namespace : undefined;
  }

  #isUnderOlderTemplate({ segment, order }: PathClaim): boolean {
    if (this.#templates.isEmpty) return false;
    for (let length = 0; length <= segment.length; length++) {
      const [oldest] = this.#templates.get(segment.slice(0, length));
      if (oldest && oldest.order < order) return true;
    }
    return false;
  }
}
