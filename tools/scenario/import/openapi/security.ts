// What an operation's security asks for: a secret from the environment, or the token of a login.
import { InputError } from '../../../errors.js';
import { uniqueNames, valueMark, variableMark, type DraftStep } from '../draft.js';
import { variableNameOf } from '../secrets.js';
import { fieldOf, read, resolved, schemeSchema } from './document.js';
import type { Api, Operation, Parameter } from './document.js';

interface Login {
  token: string;
  tokenUrl: string;
  form: Record<string, string>;
  scopes: Set<string>;
}

const GRANTS = {
  password: { grant_type: 'password', username: variableMark('API_USERNAME'), password: variableMark('PASSWORD') },
  clientCredentials: {
    grant_type: 'client_credentials',
    client_id: variableMark('CLIENT_ID'),
    client_secret: variableMark('CLIENT_SECRET'),
  },
};

export class Security {
  /** By the name of their schemes. */
  private readonly logins = new Map<string, Login>();
  private readonly unusedName = uniqueNames();

  constructor(private readonly api: Api) {}

  /** Of several ways, one with a login comes first. `isSent` says whether the login needs this operation's scopes. */
  listCredentials({ security }: Operation, isSent: boolean): Parameter[] {
    const choices = (security ?? this.api.security ?? []).map((choice) => Object.entries(choice));
    if (choices.some(({ length }) => length === 0)) return [];
    const choice = choices.find((keys) => keys.some(([key]) => this.findLogin(key))) ?? choices[0] ?? [];
    return choice.map(([key, scopes]) => {
      const login = this.findLogin(key);
      if (login && isSent && Array.isArray(scopes)) for (const scope of scopes) login.scopes.add(String(scope));
      return this.makeCredential(key, login);
    });
  }

  /** Each has the token's URL as its route, as the document gives it. */
  listLoginSteps(): DraftStep[] {
    return [...this.logins.values()].map(({ token, tokenUrl, form, scopes }, index) => ({
      name: index === 0 ? 'Login' : `Login ${index + 1}`,
      method: 'POST',
      route: tokenUrl,
      headers: {},
      form: { ...form, ...(scopes.size > 0 && { scope: [...scopes].join(' ') }) },
      capture: { [token]: '$.access_token' },
    }));
  }

  private findScheme(key: string): unknown {
    return resolved(fieldOf(fieldOf(this.api.components, 'securitySchemes'), key), this.api);
  }

  private findLogin(key: string): Login | undefined {
    for (const [grant, form] of Object.entries(GRANTS)) {
      const tokenUrl = fieldOf(fieldOf(fieldOf(this.findScheme(key), 'flows'), grant), 'tokenUrl');
      if (typeof tokenUrl === 'string' && !this.logins.has(key))
        this.logins.set(key, { token: this.unusedName('token'), tokenUrl, form, scopes: new Set() });
    }
    return this.logins.get(key);
  }

  private makeCredential(key: string, login: Login | undefined): Parameter {
    const given = this.findScheme(key);
    if (!given) throw new InputError(`It needs the security scheme ${key}, which the document lacks.`);
    const { type, scheme = 'bearer', name = key, in: place = 'header' } = read(schemeSchema, given);
    if (type === 'apiKey') return { name, in: place, required: true, example: variableMark(variableNameOf(name)) };
    if (type === 'mutualTLS')
      throw new InputError("It needs a client certificate: give the scenario's `cert` and `key`.");
    if (!/^(basic|bearer)$/i.test(scheme)) throw new InputError(`A scenario cannot log in by ${key}.`);
    const token = login ? valueMark(login.token) : variableMark('TOKEN');
    const example = /basic/i.test(scheme) ? `Basic ${variableMark('BASIC_AUTH')}` : `Bearer ${token}`;
    return { name: 'Authorization', in: 'header', required: true, example };
  }
}
