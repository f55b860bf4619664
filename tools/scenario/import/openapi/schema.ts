// Values for a schema. The sampler gets a copy of bounded size, since a few references can stand for billions of values.
import { sample } from 'openapi-sampler';
import { InputError } from '../../../errors.js';
import { asList, fieldOf, isObject, resolved, type Api } from './document.js';

type Schema = Record<string, unknown>;

const MOST_VALUES = 2000;
const MOST_LEVELS = 4;
const MOST_REFERENCES = 50;
const KEPT = `type format example examples const enum default readOnly xml required contentMediaType contentEncoding
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems maxProperties`.split(
  /\s+/,
);

class TooLarge extends InputError {}
const isNull = (schema: unknown): boolean => fieldOf(schema, 'type') === 'null';

/** Without references, and with the first choice of a `oneOf` or `anyOf` in `allOf`. */
function inline(root: unknown, api: Api, isRequiredOnly: boolean): Schema {
  let left = MOST_VALUES;
  function copy(node: unknown, level: number, references: unknown[], times: number): Schema {
    const given = resolved(node, api);
    const reference = fieldOf(node, '$ref');
    const schema = Object.fromEntries(KEPT.map((key) => [key, fieldOf(given, key) ?? undefined])) as Schema;
    left -= times * (1 + (Number(schema.minLength) || 0) / 100);
    if (left < 0 || references.length > MOST_REFERENCES)
      throw new TooLarge(
        `Its schema asks for more than ${MOST_VALUES} values, or ${MOST_REFERENCES} references in a row. Give it an example.`,
      );
    if (!isObject(given)) return {};
    const impliedType = 'properties' in given ? 'object' : 'items' in given ? 'array' : undefined;
    schema.type = [schema.type].flat().find((type) => type !== 'null') ?? impliedType;
    if (typeof reference === 'string' && level === 1)
      schema.xml = { name: reference.split('/').at(-1), ...Object(schema.xml) };
    if (level > MOST_LEVELS || references.includes(reference) || schema.example !== undefined) return schema;

    const trail = reference ? [...references, reference] : references;
    const within = (child: unknown, count = 1) => copy(child, level + 1, trail, times * count);
    const { allOf, oneOf, anyOf, properties, items, prefixItems, additionalProperties } = given as Schema;
    const members = [...asList(allOf), asList(oneOf ?? anyOf).find((choice) => !isNull(choice)) ?? []].flat();
    if (members.length > 0) schema.allOf = members.map((member) => copy(member, level, trail, times));
    const count = Math.max(1, Number(schema.minItems) || 1);
    const tuple = asList(prefixItems ?? items);
    if (items ?? prefixItems)
      schema.items = tuple.length > 0 ? tuple.map((item) => within(item, count)) : within(items, count);
    if (isObject(additionalProperties) && !isRequiredOnly)
      schema.additionalProperties = within(additionalProperties, 2);
    const names = isRequiredOnly ? asList(schema.required).map(String) : Object.keys(Object(properties) as object);
    if (properties)
      schema.properties = Object.fromEntries(names.map((name) => [name, within(fieldOf(properties, name))]));
    return schema;
  }
  return copy(root, 1, [], 1);
}

/** With all its properties, or else with those that are required. */
export function readSchema(node: unknown, api: Api): Schema {
  try {
    return inline(node, api, false);
  } catch (error) {
    if (error instanceof TooLarge) return inline(node, api, true);
    throw error;
  }
}

/** A schema that was read, and all that it is made of. */
export const listFacets = (schema: unknown): Schema[] =>
  isObject(schema) ? [schema as Schema, ...asList(fieldOf(schema, 'allOf')).flatMap(listFacets)] : [];

export const findKeyword = (schema: unknown, keyword: string): unknown =>
  listFacets(schema).find((facet) => facet[keyword] !== undefined)?.[keyword];

export const findExample = (schema: unknown): unknown =>
  findKeyword(schema, 'example') ?? fieldOf(findKeyword(schema, 'examples'), '0');

/** A value that the schema names. One made from the type alone would name nothing that exists. */
export const findNamedValue = (schema: unknown): unknown =>
  findExample(schema) ??
  findKeyword(schema, 'const') ??
  findKeyword(schema, 'default') ??
  fieldOf(findKeyword(schema, 'enum'), '0');

export function makeSample(schema: Schema, format: 'json' | 'xml' = 'json'): unknown {
  try {
    return sample(schema, { skipReadOnly: true, quiet: true, format });
  } catch {
    throw new InputError('No value can be made from its schema. Give it an example.');
  }
}
