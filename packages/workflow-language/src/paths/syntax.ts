export type Selector =
  | { kind: 'name'; name: string }
  | { kind: 'index'; index: number }
  | { kind: 'all' }
  | { kind: 'slice'; start: number | undefined; end: number | undefined; step: number }
  | { kind: 'filter'; test: Test };

export interface Segment {
  /** `..`: the selectors apply at every depth. */
  descends: boolean;
  selectors: Selector[];
}

export interface Query {
  kind: 'query';
  from: '$' | '@';
  segments: Segment[];
}

export type Operand = Query | { kind: 'literal'; value: unknown };
export type Operator = '==' | '!=' | '<' | '<=' | '>' | '>=';

export type Test =
  | Query
  | { kind: 'and' | 'or'; tests: Test[] }
  | { kind: 'not'; test: Test }
  | { kind: 'comparison'; left: Operand; operator: Operator; right: Operand };
