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

/** It holds for every sampler of its thread, wherever it stands, and for none while the variable or function gives 0. */
export const sampleTimeout = (variable: string) =>
  element('SampleTimeout', 'SampleTimeoutGui', 'Time out', [property('InterruptTimer.timeout', `\${${variable}}`)]);

/** Runs Groovy as the test starts, before any thread does, also on a JMeter server. It may hold no comma. */
export const atStart = (name: string, expression: string) =>
  element('Arguments', 'ArgumentsPanel', name, [
    '<collectionProp name="Arguments.arguments"><elementProp name="loadlabAtStart" elementType="Argument">',
    property('Argument.name', 'loadlabAtStart'),
    property('Argument.value', `\${__groovy(${expression})}`),
    '</elementProp></collectionProp>',
  ]);
