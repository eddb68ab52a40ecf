import { engineFor } from '@isomer/statestore/sql';
import { checksumOf } from '../../../packages/statestore/src/sql/migrate.ts';
import { MIGRATIONS } from '../src/store/migrations.ts';

test('released migrations have not changed: add a line here for a new one, and never edit one', () => {
  const engines = [engineFor({ driver: 'memory' }), engineFor({ driver: 'postgres', dsn: 'postgres://' })];
  expect(MIGRATIONS.map((step) => engines.map(({ types }) => checksumOf(step(types)).slice(0, 16)))).toEqual([
    ['16baacb6323eb057', 'ed7377701585b77c'],
    ['d7bb37d3d25519b0', '4dfca7546ddacd6e'],
    ['697c170192352875', 'f9772cc42735323a'],
    ['88ea171f6978516b', '583b3308ae403c01'],
  ]);
});
