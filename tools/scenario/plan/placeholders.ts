import { SettingError } from './load.js';

/** Gives the value of `${NAME}`, or undefined when it has none. */
export type Lookup = (name: string) => string | undefined;

export const fromEnvironment: Lookup = (name) => process.env[name];

/** The environment with these variables laid over it. */
export const lookUpIn = (given: Record<string, string | undefined>): Lookup => {
  return (name) => (name in given ? given[name] : process.env[name]);
};

export const PLACEHOLDER = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

/** Replaces each `${NAME}`; `$${NAME}` stands for that text itself. */
export function fill(
  template: string,
  key: string,
  lookup = fromEnvironment,
  encode = (value: string) => value,
): string {
  return template.replace(PLACEHOLDER, (whole, escape: string, name: string) => {
    if (escape) return whole.slice(1);
    const value = lookup(name);
    if (!value)
      throw new SettingError(key, `\`${key}\` needs the environment variable ${name}, which is not set or empty.`);
    return encode(value);
  });
}

/** The template that `fill` turns into this very text. */
export const asItIs = (text: string): string => text.replace(/\$(?=\{[A-Za-z_]\w*\})/g, '$$$$');

export function fillAll(templates: Record<string, string> = {}, key: string, lookup = fromEnvironment) {
  return Object.fromEntries(Object.entries(templates).map(([name, text]) => [name, fill(text, key, lookup)]));
}
