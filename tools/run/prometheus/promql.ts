import { parser } from '@prometheus-io/lezer-promql';
import { companionNames, knownMetricOf, patternOf } from '../../model/prometheus-names.js';

export interface Selector {
  text: string;
  from: number;
  to: number;
  /** The metric's name; empty where a matcher gives it. */
  name: string;
  matchers: string[];
  /** It has no range, offset or time of its own, and so sees whatever was scraped in the last five minutes. */
  looksBack: boolean;
}

export function selectorsIn(query: string): Selector[] {
  const selectors: Selector[] = [];
  parser.parse(query).iterate({
    enter({ name, node, from, to }) {
      if (name !== 'VectorSelector') return;
      const textOf = (part: { from: number; to: number } | null) => (part ? query.slice(part.from, part.to) : '');
      const matchers = textOf(node.getChild('LabelMatchers')).slice(1, -1).trim();
      selectors.push({
        text: textOf(node),
        from,
        to,
        name: textOf(node.getChild('Identifier')),
        matchers: matchers ? [matchers] : [],
        looksBack: !/^(MatrixSelector|OffsetExpr|StepInvariantExpr)$/.test(node.parent?.name ?? ''),
      });
    },
  });
  return selectors;
}

/** Selects the metrics of these names, and those that tell how much CPU their service can use. */
export function selectorFor(names: string, matchers: string[]): string {
  return `{${[`__name__=~"${names}|${patternOf(companionNames)}"`, ...matchers].join(',')}}`;
}

/** Whether a query is only a known metric, its sum, or the rate of either. */
export function isPlain(query: string): boolean {
  const [selector, second] = selectorsIn(query);
  const metric = selector && !second ? knownMetricOf(selector.name) : undefined;
  if (!selector || !metric) return false;
  const form = `${query.slice(0, selector.from)}x${query.slice(selector.to)}`.replace(/\s/g, '');
  const inner = /^sum\((.*)\)$/i.exec(form)?.[1] ?? form;
  return inner === 'x' || (metric.kind === 'total' && /^i?rate\(x\[\w+\]\)$/.test(inner));
}
