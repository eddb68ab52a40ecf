// Turns short descriptions into Grafana's model, with its own builders.

import * as bargauge from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as model from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as single from '@grafana/grafana-foundation-sdk/stat';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

/** Grafana's ids. `cps` and `cpm` are counts a second and a minute. */
type Unit = 'short' | 's' | 'bytes' | 'reqps' | 'cps' | 'cpm' | 'percentunit' | 'bool_yes_no';

export interface Panel {
  kind: 'stat' | 'graph' | 'bars';
  title: string;
  unit: Unit;
  description: string;
  /** By legend. */
  queries: Record<string, string>;
  /** Where the value turns red: from `above` upwards, or anywhere under `below`. */
  alarm?: { above: number } | { below: number } | undefined;
}

export interface Variable {
  name: string;
  /** Its values are those of `label` on these series. */
  series: string;
  label: string;
  /** Without a choice of "All", which could be thousands. */
  isSingle?: boolean;
}

export interface Dashboard {
  name: string;
  title: string;
  description: string;
  variables: Variable[];
  /** By the row's title: its lines, each of panels that share the width. */
  rows: Record<string, Panel[][]>;
}

/** The present value. */
export function stat(title: string, unit: Unit, description: string, query: string, alarm?: Panel['alarm']): Panel {
  return { kind: 'stat', title, unit, description, queries: { [title]: query }, alarm };
}

export function graph(title: string, unit: Unit, description: string, queries: Panel['queries']): Panel {
  return { kind: 'graph', title, unit, description, queries };
}

/** The present values, side by side. */
export function bars(
  title: string,
  unit: Unit,
  description: string,
  queries: Panel['queries'],
  alarm?: Panel['alarm'],
): Panel {
  return { kind: 'bars', title, unit, description, queries, alarm };
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: Grafana fills it in.
const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const COLUMNS = 24;

function stepsOf(alarm: Panel['alarm']): model.Threshold[] {
  const from = (value: number | null, color: string) => ({ value, color });
  if (!alarm) return [from(null, 'blue')];
  return 'above' in alarm
    ? [from(null, 'green'), from(alarm.above, 'red')]
    : [from(null, 'red'), from(alarm.below, 'green')];
}

const thresholdsOf = (alarm: Panel['alarm']) =>
  new model.ThresholdsConfigBuilder().mode(model.ThresholdsMode.Absolute).steps(stepsOf(alarm));

function visualizationOf({ kind, unit, alarm }: Panel) {
  if (kind === 'graph') {
    return new timeseries.PanelBuilder()
      .height(8)
      .min(0)
      .fillOpacity(10)
      .legend(
        new common.VizLegendOptionsBuilder()
          .showLegend(true)
          .displayMode(common.LegendDisplayMode.List)
          .placement(common.LegendPlacement.Bottom),
      )
      .tooltip(
        new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
      );
  }
  const latest = new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
  if (kind === 'stat') {
    return new single.PanelBuilder()
      .height(4)
      .reduceOptions(latest)
      .thresholds(thresholdsOf(alarm))
      .graphMode(common.BigValueGraphMode.None)
      .noValue('None');
  }
  const gauges = new bargauge.PanelBuilder()
    .height(8)
    .min(0)
    .reduceOptions(latest)
    .thresholds(thresholdsOf(alarm))
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic);
  return unit === 'percentunit' ? gauges.max(1) : gauges;
}

function panelOf(panel: Panel, id: number, span: number) {
  const { kind, title, description, unit, queries } = panel;
  const targets = Object.entries(queries).map(([legend, expr], index) => {
    const query = new prometheus.DataqueryBuilder()
      .refId(String.fromCharCode(65 + index))
      .expr(expr)
      .legendFormat(legend);
    return kind === 'graph' ? query.range() : query.instant();
  });
  return visualizationOf(panel)
    .id(id)
    .title(title)
    .description(description)
    .unit(unit)
    .span(span)
    .datasource(DATASOURCE)
    .targets(targets);
}

function variableOf({ name, series, label, isSingle }: Variable) {
  const variable = new model.QueryVariableBuilder(name)
    .label(name.replace(/^./, (first) => first.toUpperCase()))
    .datasource(DATASOURCE)
    .query(`label_values(${series}, ${label})`)
    .refresh(model.VariableRefresh.OnTimeRangeChanged)
    .sort(model.VariableSort.AlphabeticalAsc);
  return isSingle
    ? variable
    : variable.multi(true).includeAll(true).allValue('.*').current({ text: 'All', value: '$__all' });
}

export function build({ name, title, description, variables, rows }: Dashboard): model.Dashboard {
  const dashboard = new model.DashboardBuilder(`Isomer / ${title}`)
    .uid(`isomer-${name}`)
    .description(description)
    .tags(['isomer'])
    .time({ from: 'now-1h', to: 'now' })
    .refresh('1m')
    .tooltip(model.DashboardCursorSync.Crosshair)
    .link(
      new model.DashboardLinkBuilder('Isomer')
        .type(model.DashboardLinkType.Dashboards)
        .tags(['isomer'])
        .asDropdown(true)
        .keepTime(true),
    )
    .withVariable(new model.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'));
  for (const variable of variables) dashboard.withVariable(variableOf(variable));
  let id = 0;
  for (const [heading, lines] of Object.entries(rows)) {
    dashboard.withRow(new model.RowBuilder(heading).id(++id));
    for (const line of lines)
      for (const panel of line) dashboard.withPanel(panelOf(panel, ++id, COLUMNS / line.length));
  }
  return dashboard.build();
}
