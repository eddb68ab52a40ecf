import type { ComponentChildren } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatCount } from '../lib/format.ts';
import { Button } from './button.tsx';
import { Icon } from './icon.tsx';

export interface Column<Row> {
  header: string;
  hideHeader?: boolean;
  cell(row: Row): ComponentChildren;
  /** For numbers, which also sort with the largest first. */
  align?: 'end';
  sortBy?(row: Row): string | number;
  /** Takes the spare width, and wraps. */
  grow?: boolean;
  /** Left out on a narrow screen. */
  wideOnly?: boolean;
}

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  rowKey(row: Row): string | number;
  columns: readonly Column<Row>[];
  empty?: ComponentChildren;
  /** Only one page is in the document, however many rows there are. */
  pageSize?: number;
  /** What the rows are filtered by. A change leads back to the first page. */
  filter?: string;
}

interface Order {
  header: string;
  descending: boolean;
}

const collator = new Intl.Collator('en', { numeric: true });

function sorted<Row>(rows: readonly Row[], key: Column<Row>['sortBy'], descending: boolean): readonly Row[] {
  if (!key) return rows;
  return rows.toSorted((first, second) => {
    const [a, b] = descending ? [key(second), key(first)] : [key(first), key(second)];
    return typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b));
  });
}

const classOf = ({ align, grow, wideOnly }: Column<never>) =>
  [align, grow && 'grow', wideOnly && 'wide-only'].filter(Boolean).join(' ') || undefined;

/** A click anywhere on a row follows its `row-link`, unless it was meant for a control or selected text. */
function followRow(event: MouseEvent): void {
  if (!(event.target instanceof Element) || event.target.closest('a, button, label, input, select, summary, dialog'))
    return;
  if (getSelection()?.isCollapsed === false) return;
  event.target.closest('tr')?.querySelector('.row-link')?.dispatchEvent(new MouseEvent('click', event));
}

function Heading<Row>(props: { column: Column<Row>; order: Order | undefined; onSort(order: Order): void }) {
  const { column, order, onSort } = props;
  const { header } = column;
  const own = order?.header === header ? order : undefined;
  const descending = own ? !own.descending : column.align === 'end';
  return (
    <th scope="col" class={classOf(column)} aria-sort={own && (own.descending ? 'descending' : 'ascending')}>
      {column.sortBy ? (
        <button type="button" onClick={() => onSort({ header, descending })}>
          {header}
          <Icon name={(own?.descending ?? descending) ? 'down' : 'up'} />
        </button>
      ) : (
        <span class={column.hideHeader ? 'visually-hidden' : undefined}>{header}</span>
      )}
    </th>
  );
}

export function Table<Row>({ label, rows, rowKey, columns, empty, pageSize = 50, filter }: TableProps<Row>) {
  const [order, setOrder] = useState<Order>();
  const [turned, setTurned] = useState({ page: 0, filter, order });
  const key = columns.find(({ header }) => header === order?.header)?.sortBy;
  const inOrder = useMemo(() => sorted(rows, key, order?.descending ?? false), [rows, order]);
  if (turned.filter !== filter) setTurned({ page: 0, filter, order });
  if (rows.length === 0 && empty) return <>{empty}</>;

  const lastPage = Math.max(0, Math.ceil(rows.length / pageSize) - 1);
  const page = turned.filter === filter && turned.order === order ? Math.min(turned.page, lastPage) : 0;
  const shown = inOrder.slice(page * pageSize, (page + 1) * pageSize);
  const turn = (by: number) => setTurned({ page: page + by, filter, order });
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls on a narrow screen, so the keyboard must reach it. */}
      <section class="table" aria-label={`${label}, table`} tabIndex={0}>
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading key={column.header} column={column} order={order} onSort={setOrder} />
              ))}
            </tr>
          </thead>
          {/* biome-ignore lint/a11y/useKeyWithClickEvents: The keyboard has the row's link. */}
          <tbody onClick={followRow}>
            {shown.map((row) => (
              <tr key={rowKey(row)}>
                {columns.map((column) => (
                  <td key={column.header} class={classOf(column)}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {lastPage > 0 && (
        <div class="pager">
          <span class="muted" role="status">
            {formatCount(page * pageSize + 1)}–{formatCount(page * pageSize + shown.length)} of{' '}
            {formatCount(rows.length)}
          </span>
          <Button small icon="left" aria-label="Previous page" disabled={page === 0} onClick={() => turn(-1)} />
          <Button small icon="right" aria-label="Next page" disabled={page === lastPage} onClick={() => turn(1)} />
        </div>
      )}
    </>
  );
}
