// The one list of what a secret's name is. Each entry is a pattern, in which `_?` stands for any way to join two words.

/** These name a secret wherever they stand in a name. */
const STEMS = `passw(?:or)?d passphrase passcode secret token credential signature authorization cookie jwt [cx]srf
  (?:api|access|private|account|subscription|license|functions?)_?key sess(?:ion)?_?id card_?n(?:umber|o) credit_?card`;
/** These are parts of other words and names too, so they count only as a name's last word. */
const LAST_WORDS = 'pwd pass auth pw pin otp cv[cv]2?';
/** And these are ordinary words in a text, where they count only as a URL's parameter. */
const ORDINARY_WORDS = 'key session sid sig hmac';
const URL_PARAMETERS = 'appid code ticket assertion samlresponse';

const anyOf = (list: string): string => `(?:${list.split(/\s+/).join('|').replaceAll('_?', '[ _-]?')})`;
const SUFFIX = '(?:[_-]?(?:key|id|value|hash))?';

/** For finding a name in free text. */
export const namePatterns = {
  any: `(?:${anyOf(STEMS)}|(?<![a-z])${anyOf(LAST_WORDS)})s?${SUFFIX}`,
  /** "Auth" and "Pass" may also begin a label. */
  certain: `(?:${anyOf(STEMS)}|(?<![a-z])pwd)${SUFFIX}`,
  inUrl: anyOf(`${ORDINARY_WORDS} ${URL_PARAMETERS}`),
};

const SECRET_NAME = new RegExp(
  `${anyOf(STEMS)}|\\b${anyOf(`${LAST_WORDS} ${ORDINARY_WORDS} card`)}s?(?: ?(?:id|value|hash|code|\\d+))?$`,
  'i',
);

/** Of a variable, header, column, field or captured value. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').replace(/[\W_]+/g, ' ');
  return SECRET_NAME.test(words.trim());
}

const PARAMETER = new RegExp(`^${namePatterns.inUrl}$`, 'i');

export const isSecretParameter = (name: string): boolean => isSecretName(name) || PARAMETER.test(name);

const STEM = new RegExp(`^${anyOf(STEMS)}$`, 'i');

/** Whether a value is itself just such a name, as the password of a test database often is. */
export const isSecretWord = (value: string): boolean => STEM.test(value);
