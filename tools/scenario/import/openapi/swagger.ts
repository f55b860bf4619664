// Swagger 2 as OpenAPI 3. The library does that, but loses a body given by reference, `x-example`, a form field's values
// and the delimiters for which OpenAPI 3 has no style.
import { upgradeFromTwoToThree } from '@scalar/openapi-upgrader/2.0-to-3.0';
import { InputError } from '../../../errors.js';
import { FORM } from '../request.js';
import { METHOD, asList, fieldOf, isObject, resolved, type Api } from './document.js';

type Node = Record<string, unknown>;

const LIST_STYLES: Node = { ssv: 'spaceDelimited', pipes: 'pipeDelimited', tsv: 'tabDelimited' };

function makeFormBody(fields: Node[], consumes: unknown[]): Node {
  const isMultipart =
    fields.some(({ type }) => type === 'file') ||
    (consumes.includes('multipart/form-data') && !consumes.includes(FORM));
  const byName = (entries: Node[], make: (field: Node) => Node) =>
    Object.fromEntries(entries.map((field) => [String(field.name), make(field)]));
  const joined = fields.filter(({ type, collectionFormat }) => type === 'array' && collectionFormat !== 'multi');
  const media = {
    schema: { type: 'object', properties: byName(fields, (field) => ({ ...field, required: undefined })) },
    encoding: byName(joined, ({ collectionFormat }) => ({
      style: LIST_STYLES[String(collectionFormat)],
      explode: false,
    })),
  };
  return { content: { [isMultipart ? 'multipart/form-data' : FORM]: media } };
}

/** A reference that leads nowhere stays, to cost only its own operation. */
function readParameter(node: unknown, document: Node): Node {
  try {
    const parameter = Object(resolved(node, document as Api)) as Node;
    const style = LIST_STYLES[String(parameter.collectionFormat)];
    return { example: parameter['x-example'], ...parameter, ...(style !== undefined && { 'x-list-style': style }) };
  } catch {
    return { $ref: fieldOf(node, '$ref') };
  }
}

function prepareOperation(given: Node, shared: unknown, document: Node): Node {
  const all = [...asList(shared), ...asList(given.parameters)].map((node) => readParameter(node, document));
  const fields = all.filter((parameter) => parameter.in === 'formData');
  return {
    ...given,
    parameters: all.filter((parameter) => parameter.in !== 'formData'),
    // Only their statuses are read.
    responses: Object.fromEntries(Object.keys(Object(given.responses) as Node).map((status) => [status, {}])),
    ...(fields.length > 0 && { requestBody: makeFormBody(fields, asList(given.consumes ?? document.consumes)) }),
  };
}

function preparePath(item: unknown, document: Node): Node {
  const operations = Object.entries(Object(item) as Node).filter(([key, given]) => METHOD.test(key) && isObject(given));
  const prepared = operations.map(([key, given]) => [
    key,
    prepareOperation(given as Node, fieldOf(item, 'parameters'), document),
  ]);
  return {
    ...(Object.fromEntries(prepared) as Node),
    ...(fieldOf(item, '$ref') !== undefined && { $ref: fieldOf(item, '$ref') }),
  };
}

function restoreListStyles(api: Node): Node {
  const operations = Object.values(api.paths as Node).flatMap((item) => Object.values(item as Node));
  for (const parameter of operations.flatMap((operation) => asList(fieldOf(operation, 'parameters')))) {
    const style = fieldOf(parameter, 'x-list-style');
    if (style) Object.assign(parameter as Node, { style, explode: false });
  }
  return api;
}

export function upgrade(given: object): object {
  const document = given as Node;
  if (!/^2(\.0)?$/.test(String(document.swagger)))
    throw new InputError('An import reads only Swagger 2 and OpenAPI 3.');
  const paths = Object.entries(Object(document.paths) as Node).map(
    ([path, item]) => [path, preparePath(item, document)] as const,
  );
  try {
    const api = upgradeFromTwoToThree({
      // Left open, it is the scheme by which the document came. Credentials must not go in the clear on a guess.
      schemes: [/^(localhost|127\.|\[::1])/.test(String(document.host)) ? 'http' : 'https'],
      ...document,
      swagger: '2.0',
      parameters: {},
      responses: {},
      paths: Object.fromEntries(paths),
    });
    return restoreListStyles(api as Node);
  } catch {
    throw new InputError('A part of it is not as Swagger 2 has it, such as a parameter without `in`.');
  }
}
