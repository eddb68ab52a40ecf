import './invoice.css';
import type { Drafts, Invoice, InvoiceLine, InvoicePage, InvoiceRow } from '../../../src/contract/usage.ts';
import { pageUrl, useParams, useQueryParam } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Badge, Button, Card, type Column, Empty, Facts, Loaded, Notice, Page, Table, Time } from '../../ui/index.ts';
import { CursorPager } from '../common/cursor-pager.tsx';
import { formatDecimal, formatMoney } from './money.ts';
import { formatPeriod } from './periods.ts';
import { BillingPage } from './usage.tsx';

const totalOf = ({ total, currency }: InvoiceRow) => formatMoney({ amount: total, currency });

function Lines({ invoice }: { invoice: Invoice }) {
  const { lines, currency } = invoice;
  const columns: Column<InvoiceLine>[] = [
    { header: 'Description', grow: true, cell: ({ description }) => description },
    { header: 'Period', wideOnly: true, cell: ({ period }) => formatPeriod(period) },
    {
      header: 'Quantity',
      align: 'end',
      cell: ({ quantity, unit = '' }) => quantity && `${formatDecimal(quantity)} ${unit}`,
    },
    {
      header: 'Unit price',
      align: 'end',
      wideOnly: true,
      cell: ({ unitPrice }) => unitPrice && formatDecimal(unitPrice),
    },
    { header: 'Amount', align: 'end', cell: ({ amount }) => formatMoney({ amount, currency }) },
  ];
  return (
    <>
      <Table
        label="Invoice lines"
        rows={lines}
        rowKey={(line) => lines.indexOf(line)}
        columns={columns}
        pageSize={Number.MAX_SAFE_INTEGER}
      />
      <p class="invoice-total">
        <span class="muted">Total without tax</span> <strong class="figure">{totalOf(invoice)}</strong>
      </p>
    </>
  );
}

function NextInvoice() {
  const namespace = useNamespace();
  const { data } = useData<Drafts>(apiUrl(['namespaces', namespace, 'invoices', 'draft']), { everyMs: 15_000 });
  return (
    <>
      {data?.held.map((reason) => (
        <Notice key={reason} tone="warn" title="It cannot be invoiced yet.">
          {reason}
        </Notice>
      ))}
      {data?.invoices.map((draft) => (
        <Card
          key={`${draft.period} ${draft.currency}`}
          flush
          title={`${formatPeriod(draft.period)}, so far`}
          description={`What its invoice would say now, on the plan ${draft.plan}.`}
          actions={<Badge>Draft</Badge>}
        >
          <Lines invoice={draft} />
        </Card>
      ))}
    </>
  );
}

export function InvoicesPage() {
  const namespace = useNamespace();
  const [before, setBefore] = useQueryParam('before');
  const page = useData<InvoicePage>(apiUrl(['namespaces', namespace, 'invoices'], { before }), { keepPrevious: true });
  const columns: Column<InvoiceRow>[] = [
    {
      header: 'Invoice',
      cell: ({ number = '' }) => (
        <a class="row-link" href={pageUrl(namespace, ['usage', 'invoices', number])}>
          {number}
        </a>
      ),
    },
    { header: 'Period', cell: ({ period }) => formatPeriod(period) },
    { header: 'Plan', grow: true, wideOnly: true, cell: ({ plan }) => plan },
    { header: 'Issued', wideOnly: true, cell: ({ issuedAt = '' }) => <Time exact at={issuedAt} /> },
    { header: 'Total', align: 'end', cell: totalOf },
  ];
  const empty = (
    <Empty icon="file" title="No invoices yet">
      A month is invoiced after its end, if a plan puts a price on its usage.
    </Empty>
  );
  return (
    <BillingPage tab="invoices">
      {page.data && <NextInvoice />}
      <Card flush title="Issued">
        <Loaded from={page}>
          {({ invoices, next }) => (
            <>
              <Table
                label="Invoices"
                rows={invoices}
                rowKey={({ number = '' }) => number}
                columns={columns}
                empty={empty}
              />
              <CursorPager cursor={before} next={next} onChange={setBefore} />
            </>
          )}
        </Loaded>
      </Card>
    </BillingPage>
  );
}

export function InvoiceDetailPage() {
  const namespace = useNamespace();
  const { number = '' } = useParams();
  const found = useData<Invoice>(apiUrl(['namespaces', namespace, 'invoices', number]));
  return (
    <Page
      title={number}
      crumbs={[{ label: 'Invoices', href: pageUrl(namespace, ['usage', 'invoices']) }]}
      actions={
        found.data && (
          <Button icon="file" onClick={() => print()}>
            Print
          </Button>
        )
      }
    >
      <Loaded from={found}>
        {(invoice) => (
          <div class="invoice stack">
            <Card>
              <Facts
                items={[
                  ['Invoice', invoice.number],
                  ['Period', `${formatPeriod(invoice.period)} (${invoice.timeZone})`],
                  invoice.issuedAt && ['Issued', invoice.issuedAt.slice(0, 10)],
                  invoice.customerReference && ['Customer', invoice.customerReference],
                  invoice.tenant && ['Tenant', invoice.tenant],
                  ['Namespace', invoice.namespace],
                  ['Plan', invoice.plan],
                ]}
              />
            </Card>
            <Card flush>
              <Lines invoice={invoice} />
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
