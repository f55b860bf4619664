/** A whole number as a spreadsheet may have saved it: "1,234", "1 234", "351.00" or "1.234E+03". NaN for anything else. */
export function wholeNumber(text: string): number {
  const trimmed = text.trim();
  const plain = /^\+?(\d+)([.,](0{1,2}|0{4,}))?$/.exec(trimmed);
  if (plain) return Number(plain[1]);
  const [, first, decimals = '', exponent] = /^(\d)(?:[.,](\d+))?E\+?(\d\d?)$/i.exec(trimmed) ?? [];
  // Fewer decimals than the exponent mean that digits were rounded away.
  const value = decimals.length >= Number(exponent) ? Number(`${first}.${decimals}e${exponent}`) : NaN;
  if (Number.isInteger(value)) return value;
  const grouped = /^([1-9]\d{0,2}([,.'’\s])\d{3}(?:\2\d{3})*)([.,]00?)?$/.exec(trimmed);
  return grouped ? Number(grouped[1]!.replace(/\D/g, '')) : NaN;
}

/** A number with a point or a comma before its decimals, and perhaps marks between its thousands. */
export function decimalNumber(text: string): number {
  const compact = text.replace(/[\s'’]/g, '');
  if (/^[-+]?\d*[.,]?\d+(e[-+]?\d+)?$/i.test(compact)) return Number(compact.replace(',', '.'));
  const grouped = /^(-?\d{1,3}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/.exec(compact);
  return grouped ? Number(`${grouped[1]!.replace(/[.,]/g, '')}.${grouped[3] ?? 0}`) : NaN;
}
