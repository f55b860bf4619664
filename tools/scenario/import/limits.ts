// What an import takes on. Within these limits its time grows in step with the size of the file.
import { InputError } from '../../errors.js';

/** In megabytes. YAML and a shell's words are read far more slowly than JSON. */
const MOST_MB = { JSON: 200, YAML: 20, 'curl commands': 5, requests: 50 };
const MOST_DEPTH = 200;

export function checkSize(length: number, kind: keyof typeof MOST_MB): void {
  if (length > MOST_MB[kind] * 1e6)
    throw new InputError(
      `It comes to more than ${MOST_MB[kind]} MB of ${kind}, the most that an import takes. Give a part of it.`,
    );
}

export function checkDepth(depth: number): void {
  if (depth > MOST_DEPTH)
    throw new InputError(`It is nested more than ${MOST_DEPTH} levels deep, the most that an import takes.`);
}

/** Gives a function to pass each request through, since references, variables and ranges let a short file stand for any amount. */
export function limitRequests(): <Request>(request: Request) => Request {
  let length = 0;
  return (request) => {
    // Each costs about as much as a kilobyte of its text.
    checkSize((length += Math.max(1000, JSON.stringify(request).length)), 'requests');
    return request;
  };
}
