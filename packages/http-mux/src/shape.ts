import { Pattern } from './pattern.ts';
import type { Landmark, RouteKind, Shape } from './route.ts';
import { ONE_SEGMENT, parseTemplate, splitSegments, type Template } from './template.ts';

/** Bounds how many different landmarks a lookup has to cut from its path. */
const MAX_LANDMARK_LENGTH = 32;
/** Twelve, and the empty one before the first "/". Each can double the branches that a lookup has to walk. */
const MAX_INDEXED_SEGMENTS = 13;

/** Throws `InvalidTemplate`. */
export function shapeOf(path: string, kind: RouteKind): Shape {
  const template = parseTemplate(path);
  const all = splitSegments(template);
  const tooDeep = template.variables.length > 0 && all.length > MAX_INDEXED_SEGMENTS;
  const pattern = all.every(isPlain) && !tooDeep ? undefined : new Pattern(template, kind);
  // The first segment that is left to the pattern. From a variable that can span "/" onwards, none has a fixed place.
  const rest = all.findIndex(
    ({ variables }, index) =>
      (tooDeep && index === MAX_INDEXED_SEGMENTS) || variables.some((variable) => pattern?.spanning.has(variable)),
  );
  const open = rest !== -1 || (kind === 'prefix' && path.endsWith('/'));
  const fixed = open ? all.slice(0, rest === -1 ? -1 : rest) : all;

  const landmarks = fixed.flatMap(({ literals, variables }, index) =>
    variables.length === 0 ? [] : [landmark(index, 'start', literals), landmark(index, 'end', literals)],
  );
  if (rest !== -1) {
    landmarks.push(landmark(rest, 'start', all[rest]?.literals ?? []));
    if (kind === 'exact') landmarks.push(landmark(undefined, 'end', template.literals));
  }
  return {
    segments: fixed.map(({ literals, variables }) => (variables.length === 0 ? literals[0] : undefined)),
    remainder: open ? 'some' : kind === 'prefix' ? 'any' : 'none',
    slots: pattern ? [] : fixed.flatMap(({ variables }, segment) => variables.map(({ name }) => ({ name, segment }))),
    pattern,
    landmarks: landmarks.filter(({ text }) => text !== ''),
  };
}

/** Literal text, or one `{name}` and nothing else. */
function isPlain({ literals, variables }: Template): boolean {
  if (variables.length === 0) return true;
  return variables.length === 1 && variables[0]?.expression === ONE_SEGMENT && literals.join('') === '';
}

function landmark(segment: number | undefined, side: Landmark['side'], literals: string[]): Landmark {
  const text =
    side === 'start' ? literals[0]?.slice(0, MAX_LANDMARK_LENGTH) : literals.at(-1)?.slice(-MAX_LANDMARK_LENGTH);
  return { segment, side, text: text ?? '' };
}
