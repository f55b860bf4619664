import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { remembering, type RecordFormat } from './records.js';

/** Any other column, such as a plan's own variable, may hold a secret. */
const COUNTED_COLUMN = /^(timeStamp|elapsed|success|(sent)?bytes|(grp|all)Threads|Latency|IdleTime|Connect|\w+Count)$/i;
const FAILURE_COLUMN = /^(response|failure)Message$/;
const SET_UP_THREAD = /(^|-)(setUp|tearDown) Thread Group /;
const [QUOTE, NEWLINE] = Buffer.from('"\n');

function rowsIn(records: string): string[][] {
  if (records.includes('"')) return parse(records, { relax_column_count: true, relax_quotes: true }) as string[][];
  // Ten times as quick, and most files have no quote.
  return records.match(/[^\r\n]+/g)?.map((line) => line.split(',')) ?? [];
}

export const jmeterRecords: RecordFormat = {
  // It writes no header into a file that exists.
  takesPipe: false,

  wholeIn(bytes) {
    let [end, isQuoted] = [0, false];
    for (let at = 0; at < bytes.length; at++) {
      if (bytes[at] === QUOTE) isQuoted = !isQuoted;
      else if (bytes[at] === NEWLINE && !isQuoted) end = at + 1;
    }
    return end;
  },

  holdLoad: (records) => /^\d/m.test(records),

  masker(masks) {
    const [name, failure] = [remembering(masks.name), remembering(masks.failure)];
    let columns: (typeof name)[] | undefined;
    return (records) => {
      const rows = rowsIn(records);
      const header = columns ? [] : rows.splice(0, 1);
      columns ??= header[0]?.map((each) =>
        COUNTED_COLUMN.test(each) ? String : FAILURE_COLUMN.test(each) ? failure : name,
      );
      const masked = rows.map((row) => row.map((field, column) => (columns?.[column] ?? name)(field)));
      const isSame = masked.every((row, index) => row.every((field, column) => field === rows[index]![column]));
      return isSame ? records : stringify([...header, ...masked]);
    };
  },

  follower(traffic) {
    let header: string[] | undefined;
    return (records) => {
      for (const row of rowsIn(records)) {
        header ??= row;
        const [url = '', label = '', thread = '', users] = ['URL', 'label', 'threadName', 'allThreads'].map(
          (key) => row[header!.indexOf(key)],
        );
        // A transaction or a script has no address.
        if (!url.includes('://')) continue;
        traffic.request(url, label, !SET_UP_THREAD.test(thread));
        traffic.users(Number(users));
      }
    };
  },
};
