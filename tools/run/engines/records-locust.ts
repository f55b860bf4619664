import { maskJsonText, remembering, wholeLinesIn, type RecordFormat } from './records.js';

const TEXT_FIELD = /"(label|failure|origin)":("(?:[^"\\]|\\.)*")/g;
const USERS = /^\{"timeMs":[^,]*,"users":(\d+),"worker":(\d+)/;

const isRequest = (line: string): boolean => line.startsWith('{"startMs":');
const isLoad = (line: string): boolean => isRequest(line) && !/"setup":true[,}]/.test(line);

export const locustRecords: RecordFormat = {
  takesPipe: false,
  wholeIn: wholeLinesIn,
  holdLoad: (records) => records.split('\n').some(isLoad),

  masker(masks) {
    const [name, failure] = [masks.name, masks.failure].map((mask) => remembering((json) => maskJsonText(json, mask)));
    return (records) =>
      records.replace(
        TEXT_FIELD,
        (_, key: string, text: string) => `"${key}":${(key === 'failure' ? failure : name)!(text)}`,
      );
  },

  follower(traffic) {
    const usersByWorker = new Map<string, number>();
    return (records) => {
      for (const line of records.split('\n')) {
        if (isRequest(line))
          traffic.request(/"origin":"([^"]*)/.exec(line)?.[1], /"label":"([^"]*)/.exec(line)?.[1] ?? '', isLoad(line));
        const [, users, worker] = USERS.exec(line) ?? [];
        if (worker) traffic.users([...usersByWorker.set(worker, Number(users)).values()].reduce((a, b) => a + b));
      }
    };
  },
};
