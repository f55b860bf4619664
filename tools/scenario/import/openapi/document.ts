// The parts of an OpenAPI document that an import reads. Its references are followed only within the file.
import { unescape } from 'node:querystring';
import { z } from 'zod';
import { InputError } from '../../../errors.js';

const optionalText = z
  .union([z.string(), z.number().transform(String)])
  .optional()
  .catch(undefined);
const examples = {
  schema: z.unknown().optional(),
  example: z.unknown().optional(),
  examples: z.unknown().optional(),
};
const flag = z.boolean().optional().catch(undefined);
const styleSchema = z.object({ style: optionalText, explode: flag, allowReserved: flag });
const encodingSchema = styleSchema.extend({ contentType: optionalText });
const mediaSchema = z.object({
  ...examples,
  encoding: z.record(z.string(), encodingSchema).optional().catch(undefined),
});
const content = z.record(z.string(), mediaSchema.catch({})).nullish();
const servers = z
  .array(z.object({ url: z.string(), variables: z.record(z.string(), z.object({ default: optionalText })).nullish() }))
  .nullish();
const security = z.array(z.record(z.string(), z.unknown())).nullish();
const place = z.enum(['path', 'query', 'header', 'cookie']);
const parameters = z.array(z.unknown()).nullish();

export const parameterSchema = z.object({
  name: z.coerce.string(),
  in: place,
  required: z.boolean().catch(false),
  ...styleSchema.shape,
  content,
  ...examples,
});
export const bodySchema = z.object({ content });
export const schemeSchema = z.object({
  type: z.string(),
  scheme: optionalText,
  in: place.optional(),
  name: optionalText,
});
export const pathSchema = z.looseObject({ parameters, servers });
export const operationSchema = z.object({
  operationId: optionalText,
  parameters,
  requestBody: z.unknown().optional(),
  responses: z.record(z.string(), z.unknown()).nullish(),
  security,
  servers,
});
export const documentSchema = z.looseObject({
  openapi: z.coerce.string().regex(/^3/),
  info: z.object({ title: optionalText }).catch({}),
  servers,
  security,
  paths: z.record(z.string(), z.unknown()).nullish(),
});

export type Api = z.output<typeof documentSchema>;
export type Media = z.output<typeof mediaSchema>;
export type Style = z.output<typeof styleSchema>;
export type Encoding = z.output<typeof encodingSchema>;
export type Parameter = z.output<typeof parameterSchema>;
export type Operation = z.output<typeof operationSchema>;

export const METHOD = /^(get|head|options|post|put|patch|delete)$/;
export const asList = (given: unknown): unknown[] => (Array.isArray(given) ? given : []);

const MOST_HOPS = 20;
export const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
export const fieldOf = (holder: unknown, key: string): unknown =>
  isObject(holder) && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined;

/** The node itself, or what its `$ref` leads to, under the keys that stand beside that. */
export function resolved(node: unknown, api: Api, hops = 0): unknown {
  const reference = fieldOf(node, '$ref');
  if (typeof reference !== 'string') return node;
  if (!reference.startsWith('#/')) throw new InputError('It refers to another file, which an import does not read.');
  const keys = reference
    .slice(2)
    .split('/')
    .map((key) => unescape(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  const target = keys.reduce(fieldOf, api);
  if (target === undefined || hops > MOST_HOPS) throw new InputError(`It refers to ${reference}, which leads nowhere.`);
  const siblings = Object.entries(node as object).filter(([key]) => key !== '$ref');
  const found = resolved(target, api, hops + 1);
  return siblings.length > 0 ? { ...(found as object), ...Object.fromEntries(siblings) } : found;
}

/** The example that stands beside a schema. */
export function findGivenExample({ example, examples }: Media, api: Api): unknown {
  const first: unknown = isObject(examples) ? resolved(Object.values(examples)[0], api) : undefined;
  return example ?? fieldOf(first, 'value') ?? fieldOf(first, 'dataValue');
}

export function read<Schema extends z.ZodType>(schema: Schema, node: unknown): z.output<Schema> {
  const parsed = schema.safeParse(node);
  if (parsed.success) return parsed.data;
  const place = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
  throw new InputError(`${place ? `Its ${place}` : 'A part of it'} is not as OpenAPI 3 has it.`);
}
