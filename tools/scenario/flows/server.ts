// A login may be at another server than the target.
import { PLACEHOLDER } from '../plan/placeholders.js';
import type { Template } from './journeys.js';
import { mistakeAt, type Place } from './place.js';
import { holdsName, templateOf, type Scope } from './template.js';

const SCHEME_AND_HOST = /^\w+:\/\/[^/?]*/;
const LEADING_VARIABLE = new RegExp(`^${PLACEHOLDER.source}`);

/** Parts a route into the server that it names, if any, and the rest. A variable at its start may hold a whole URL. */
export function splitRoute(route: string, scope: Scope, place: Place): { server?: Template; rest: string } {
  const [placeholder, isEscaped, variable = ''] = LEADING_VARIABLE.exec(route) ?? [];
  const holdsUrl = placeholder && !isEscaped && /^https?:\/\//i.test(scope.lookup(variable) ?? '');
  const named = holdsUrl ? placeholder : SCHEME_AND_HOST.exec(route)?.[0];
  if (!named) return { rest: route };
  if (place[0] !== 'login') {
    throw mistakeAt(
      place,
      'Give only the path here, and the scheme and host as `url`. Only a step of `login` may name another server.',
    );
  }
  if (holdsName(named)) throw mistakeAt(place, 'A server cannot come from {{name}}. Write it out, or use ${NAME}.');
  // A host's name may follow from a variable, and so may a port.
  const url = URL.parse(named.replace(PLACEHOLDER, (_whole, _escape, name: string) => scope.lookup(name) ?? '1'));
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw mistakeAt(place, 'Give a path, or a whole URL such as https://auth.example.com/token.');
  if (url.username || url.password) throw mistakeAt(place, 'Send credentials in `headers`, not as part of the URL.');
  const written = named.includes('${') ? named : url.origin;
  const rest = route.slice(named.length);
  return {
    server: templateOf(written, 'text', scope, place),
    rest: holdsUrl || rest.startsWith('/') ? rest : `/${rest}`,
  };
}
