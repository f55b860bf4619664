const RFC_3339 = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9})\d*)?(Z|[+-]\d\d:?\d\d)$/;

/** Epoch milliseconds with the fraction that `Date` would drop; NaN for any other form. */
export function rfc3339Ms(text: string): number {
  const match = RFC_3339.exec(text);
  if (!match) return NaN;
  const [, date, time, fraction = '', zone] = match;
  return Date.parse(`${date}T${time}${zone}`) + Number(fraction.padEnd(9, '0')) / 1e6;
}
