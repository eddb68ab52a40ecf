import { Pattern } from './pattern.ts';
import type { Landmark, RouteKind, Shape } from './route.ts';
import { ONE_SEGMENT, parseTemplate, splitSegments, type Template } from './template.ts';

/** Bounds how many different landmarks a lookup has to cut from its path. */
const MAX_LANDMARK_LENGTH = 32;

/** Throws `InvalidTemplate`. */
export function shapeOf(path: string, kind: RouteKind): Shape {
  const template = parseTemplate(path);
  const all = splitSegments(template);
  const pattern = all.every(isPlain) ? undefined : new Pattern(template, kind);
  // From a variable that can span "/" onwards, segments have no fixed place.
  const spanning = all.findIndex(({ variables }) => variables.some((variable) => pattern?.spanning.has(variable)));
  const open = spanning !== -1 || (kind === 'prefix' && path.endsWith('/'));
  const fixed = open ? all.slice(0, spanning === -1 ? -1 : spanning) : all;

  const landmarks = fixed.flatMap(({ literals, variables }, index) =>
    variables.length === 0 ? [] : [landmark(index, 'start', literals), landmark(index, 'end', literals)],
  );
  if (spanning !== -1) {
    landmarks.push(landmark(spanning, 'start', all[spanning]?.literals ?? []));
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
