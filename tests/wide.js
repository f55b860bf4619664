// `npm test` tries each rule once. `npm run test:wide` also tries it on every engine, version and way of starting.
const isWide = Boolean(process.env.LOADLAB_TEST_WIDE);

/** The options of a test that repeats another's rule. */
export const wide = { skip: !isWide && 'in npm run test:wide' };

/** The first cases of a list, or all of them in a wide run. */
export const matrix = (cases, count = 1) => (isWide ? cases : cases.slice(0, count));
