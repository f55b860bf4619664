// Writes the elements of a JMeter plan.

const escaped = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
export const property = (name: string, value: string) => `<stringProp name="${name}">${escaped(value)}</stringProp>`;

/** An element, and the tree of what lies under it. */
export function element(type: string, gui: string, name: string, properties: string[], under: string[] = []): string {
  return [
    `<${type} guiclass="${gui}" testclass="${type}" testname="${name}">`,
    ...properties,
    `</${type}>`,
    '<hashTree>',
    ...under,
    '</hashTree>',
  ].join('\n');
}

export const groovy = (type: string, name: string, script: string) =>
  element(`JSR223${type}`, 'TestBeanGUI', name, [
    property('scriptLanguage', 'groovy'),
    property('cacheKey', 'true'),
    property('script', script),
  ]);

/**
 * Cuts off a request after the milliseconds in a variable, unless that is 0, and says so in its sample. That goes by the
 * clock: the exception depends on where the client was reading, and the Java client takes a cut reply for a whole one.
 * A thread may have only one, since the timer holds for all its samplers, wherever it stands.
 */
export const timeOut = (variable: string): string[] => [
  // JMeter works this out as it starts the timer, so the time that is added and taken away notes that moment.
  // It takes a sum's last term first, hence the 0.
  element('SampleTimeout', 'SampleTimeoutGui', 'Time out', [
    property(
      'InterruptTimer.timeout',
      `\${__longSum(\${${variable}},\${__time(,loadlabStartMs)},-\${loadlabStartMs},0)}`,
    ),
  ]),
  groovy(
    'PostProcessor',
    'Fail what timed out',
    `long limitMs = vars.get('${variable}') as long
    // A sample has a clock of its own, and between the two a millisecond can be lost.
    long sinceEndMs = prev.currentTimeInMillis() - prev.endTime
    if (limitMs && System.currentTimeMillis() - sinceEndMs - (vars.get('loadlabStartMs') as long) >= limitMs - 1) {
      prev.successful = false
      prev.responseCode = 'Non HTTP response code: java.net.SocketTimeoutException'
      prev.responseMessage = 'Non HTTP response message: request timeout'
    }`,
  ),
];

/** Runs Groovy as the test starts, before any thread does, also on a JMeter server. It may hold no comma. */
export const atStart = (name: string, expression: string, under: string[] = []) =>
  element(
    'Arguments',
    'ArgumentsPanel',
    name,
    [
      '<collectionProp name="Arguments.arguments"><elementProp name="loadlabAtStart" elementType="Argument">',
      property('Argument.name', 'loadlabAtStart'),
      property('Argument.value', `\${__groovy(${expression})}`),
      '</elementProp></collectionProp>',
    ],
    under,
  );

/** Runs certificates.groovy. `script` and `clientPem` are Groovy that gives their texts. */
export const setUpTls = (script: string, checksServer: boolean, clientPem = 'null') =>
  atStart('Set up TLS', `checksServer = ${checksServer}; clientPem = ${clientPem}; evaluate(${script})`);
