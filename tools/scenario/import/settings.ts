// A draft's step with the keys and the escapes of a scenario.
import { asTemplate, type DraftStep, type Part } from './draft.js';
import { asOneLine } from './notes.js';

/** Undefined for no values, so that the key is left out. */
export function mapValues<From, To>(values: Record<string, From>, map: (value: From) => To) {
  const entries = Object.entries(values).map(([name, value]) => [name, map(value)] as const);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function escapePart(part: Part): Part {
  if (typeof part === 'string') return asTemplate(part);
  return 'text' in part ? { ...part, text: asTemplate(part.text) } : part;
}

export function makeSettings(step: DraftStep) {
  const { name, method, route, headers, body, form, bodyFile, timeout, followRedirects, expect, capture, think } = step;
  const hasContent = (body ?? form ?? bodyFile) !== undefined;
  return {
    name: (name && asOneLine(asTemplate(name))) || undefined,
    method: method === 'GET' && !hasContent ? undefined : method,
    route: asTemplate(route),
    headers: mapValues(headers, asTemplate),
    body: body && asTemplate(body),
    form:
      form && (mapValues(form, (given) => (Array.isArray(given) ? given.map(escapePart) : escapePart(given))) ?? {}),
    ...{ bodyFile, timeout, followRedirects, expect, capture, think },
    enabled: step.off ? false : undefined,
  };
}
