// Finds the report's label for a request that the service saw.
import type { ServedRequest } from '../../model/call-events.js';
import type { Label } from '../../model/run.js';

/** The method and the path in "GET /orders/17", "/orders/{id}" or a URL. */
export function splitRequest(text: string) {
  const [, method, path] = /^(?:([A-Z]+) )?(?:\w+:\/\/[^/]*)?(\/[^\s?]*)/.exec(text) ?? [];
  return { method, segments: path?.split('/').filter(Boolean) };
}

const isPlaceholder = (segment: string): boolean => /^[:<[]|[{*]/.test(segment);

/** How many segments of a label's path are the route's own, or -1 if it does not fit. */
function countMatches(route: ReturnType<typeof splitRequest>, label: ReturnType<typeof splitRequest>): number {
  const { method = route.method, segments } = label;
  if (!segments || segments.length !== route.segments?.length || method !== route.method) return -1;
  const others = segments.filter((segment, at) => segment !== route.segments![at]);
  return others.every(isPlaceholder) ? segments.length - others.length : -1;
}

/** By the name that the engine sent along; else the one label whose path fits best; else the only one that there is. */
export function labelFinder(
  labels: Pick<Label, 'name' | 'kind'>[],
): (request: Pick<ServedRequest, 'label' | 'route'>) => string | null {
  const names = new Set(labels.map(({ name }) => name));
  const ofRequests = new Set(labels.flatMap(({ name, kind }) => (kind === 'request' ? name : [])));
  const paths = [...ofRequests].map((name) => ({ name, ...splitRequest(name) })).filter(({ segments }) => segments);

  return ({ label, route }) => {
    const asked = splitRequest(route);
    const named = label && [label, `${asked.method} ${label}`].find((name) => names.has(name));
    if (named) return named;
    const [best, next] = paths
      .map((path) => ({ name: path.name, matches: countMatches(asked, path) }))
      .filter(({ matches }) => matches >= 0)
      .sort((a, b) => b.matches - a.matches);
    if (best) return best.matches === next?.matches ? null : best.name;
    return label === null && ofRequests.size === 1 ? [...ofRequests][0]! : null;
  };
}
