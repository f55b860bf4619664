// Postman's {{variables}}: a collection's values, what its scripts take from replies, and the dynamic ones.
import postman from 'postman-collection';
import { InputError } from '../../../errors.js';
import { isSecretName } from '../../../text/secret-names.js';
import { valueMark, variableMark } from '../draft.js';
import { checkSize } from '../limits.js';
import { variableNameOf } from '../secrets.js';

const VARIABLE = /\{\{([^{}]+)\}\}/g;
/** As in Postman. */
const MOST_ROUNDS = 19;
const DYNAMIC = new Map([
  ['$guid', 'uuid'],
  ['$randomUUID', 'uuid'],
  ['$randomInt', 'random'],
  ['$timestamp', 'timestamp'],
  ['$isoTimestamp', 'isoTimestamp'],
]);

export class Variables {
  /** The name of the capture for each variable that a script has set. */
  readonly captured = new Map<string, string>();
  /** Those that a script sets in a way that no capture can, and which of them were filled in. */
  readonly computed = new Set<string>();
  readonly usedComputed = new Set<string>();
  /** The dynamic ones that a scenario has nothing for. */
  readonly drawnOnce = new Set<string>();

  /** One that has no value here comes from Postman's environment, and so from ours. */
  fill(text: string, item: postman.Item): string {
    let filled = text;
    for (let round = 0; filled.search(VARIABLE) >= 0; round++) {
      if (round === MOST_ROUNDS) throw new InputError('One of its variables holds itself.');
      let length = 0;
      filled = filled.replace(VARIABLE, (_, name: string) => {
        const value = this.findValue(name, item);
        // Counted tenfold, since each round goes over all of it again.
        checkSize((length += 10 * value.length), 'requests');
        return value;
      });
    }
    // Half of a surrogate pair cannot be encoded.
    return Buffer.from(filled).toString();
  }

  private findValue(name: string, item: postman.Item): string {
    if (this.computed.has(name)) this.usedComputed.add(name);
    const mark = this.captured.get(name) ?? DYNAMIC.get(name);
    if (mark) return valueMark(mark);
    const drawn = name.startsWith('$') && postman.Property.replaceSubstitutions(`{{${name}}}`, []);
    if (drawn && !drawn.startsWith('{{')) {
      this.drawnOnce.add(name);
      return drawn;
    }
    const variable = findVariable(name, item);
    const value: unknown = variable?.value;
    const text = typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '');
    const isSecret = isSecretName(name) && !/^(\w+:\/)?\/|^\{\{/.test(text);
    return text && !isSecret ? text : variableMark(variableNameOf(name));
  }
}

/** That of the nearest folder. */
function findVariable(name: string, holder: postman.PropertyBase<object> | undefined): postman.Variable | undefined {
  if (!holder) return undefined;
  const variable = (holder as Partial<postman.Collection>).variables?.one(name);
  return variable && !variable.disabled ? variable : findVariable(name, holder.parent());
}
