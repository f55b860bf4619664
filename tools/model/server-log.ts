/** The lines that loadlab writes into a server's log, since the server's own may have no time. */
export const logMarks = { ready: 'The service is ready.', begins: 'The load begins.', ends: 'The load has ended.' };

export const formatMark = (mark: string, timeMs: number) => `[loadlab ${new Date(timeMs).toISOString()}] ${mark}`;

export function parseMark(line: string): { mark: string; timeMs: number } | undefined {
  const [, time, mark] = /^\[loadlab (\S+)\] (.+)/.exec(line.trimEnd()) ?? [];
  return mark === undefined ? undefined : { mark, timeMs: Date.parse(time!) };
}

/** Exceptions that differ only in numbers, ids and quoted words are of one kind. */
export const toKind = (text: string): string => text.replace(/\S*["'\d…]\S*/g, '…');
